//! The macros that turn a declaration into types.

/// Declares commands, each in this form:
///
/// ```text
/// Name = "dotted.name", Access, Authority, scope Least => Response;
/// (required) [optional, by position] {optional, by name} paged(limit, after)
/// ```
///
/// The access is `Read`, `Write`, or `Add` for a write that replaces and removes nothing. The scope is the least that a
/// token needs, or `Unscoped`.
macro_rules! commands {
    (@access Add) => { crate::Access::Write };
    (@access $access:ident) => { crate::Access::$access };
    (@destroys Write) => { true };
    (@destroys $access:ident) => { false };
    (@scope Unscoped) => { None };
    (@scope $scope:ident) => { Some(crate::TokenScope::$scope) };
    (@input $type:ty) => { <$type as Typed>::INPUT };
    (@input $type:ty, $input:ident) => { Input::$input };
    (@parameter $field:ident: $type:ty, $about:expr, $input:expr, $required:literal, $positional:literal) => {
        Parameter {
            name: stringify!($field),
            about: $about.trim_ascii(),
            input: $input,
            required: $required,
            positional: $positional,
            names_a_case: <$type as Typed>::NAMES_A_CASE,
        }
    };
    ($(
        #[doc = $about:literal]
        $name:ident = $dotted:literal, $access:ident, $authority:expr, scope $scope:ident => $response:ty;
        ($(#[doc = $required_about:literal] $required:ident: $required_type:ty $(as $required_input:ident)?,)*)
        $([#[doc = $trailing_about:literal] $trailing:ident: $trailing_type:ty])?
        $({$(#[doc = $optional_about:literal] $optional:ident: $optional_type:ty $(as $optional_input:ident)?,)*})?
        $(paged($limit:ident, $after:ident))?
    )*) => {
        $(
            #[doc = $about]
            #[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
            #[serde(rename_all = "camelCase", deny_unknown_fields)]
            #[non_exhaustive]
            pub struct $name {
                $(#[doc = $required_about] pub $required: $required_type,)*
                $(#[doc = $trailing_about] #[serde(default)] pub $trailing: $trailing_type,)?
                $($(#[doc = $optional_about] #[serde(default)] pub $optional: $optional_type,)*)?
                $(
                    /// The most items to give.
                    #[serde(default)]
                    #[schemars(range(min = 1, max = budgets::LIST_MAX_ITEMS.value()))]
                    pub $limit: Option<u32>,
                    /// The `next` of the page before.
                    #[serde(default)]
                    pub $after: Option<String>,
                )?
            }

            impl $name {
                /// The request, with nothing optional given.
                #[allow(clippy::new_without_default)]
                pub fn new($($required: impl Into<$required_type>),*) -> Self {
                    Self {
                        $($required: $required.into(),)*
                        $($trailing: None,)?
                        $($($optional: Default::default(),)*)?
                        $($limit: None, $after: None,)?
                    }
                }
            }

            impl Sealed for $name {}

            impl Request for $name {
                type Response = $response;
                const COMMAND: Command = Command {
                    name: $dotted,
                    about: $about.trim_ascii(),
                    access: commands!(@access $access),
                    is_destructive: commands!(@destroys $access),
                    scope: commands!(@scope $scope),
                    authority: $authority,
                    parameters: &[
                        $(commands!(
                            @parameter $required: $required_type, $required_about,
                            commands!(@input $required_type $(, $required_input)?), true, true
                        ),)*
                        $(commands!(
                            @parameter $trailing: $trailing_type, $trailing_about,
                            commands!(@input $trailing_type), false, true
                        ),)?
                        $($(commands!(
                            @parameter $optional: $optional_type, $optional_about,
                            commands!(@input $optional_type $(, $optional_input)?), false, false
                        ),)*)?
                        $(
                            commands!(@parameter $limit: u32, "The most items to give.", Input::Integer, false, false),
                            commands!(
                                @parameter $after: String, "The `next` of the page before.", Input::Text, false, false
                            ),
                        )?
                    ],
                    request_schema: <Self as JsonSchema>::json_schema,
                    response_schema: SchemaGenerator::subschema_for::<$response>,
                };

                fn dispatch<E, H: Handler<E>>(self, handler: &H) -> Result<$response, E> {
                    Handle::<Self, E>::handle(handler, self)
                }
            }
        )*
    };
}
pub(crate) use commands;

/// What needs every command at once.
macro_rules! catalogue {
    ($($name:ident,)*) => {
        /// Every command.
        pub const CATALOGUE: &[Command] = &[$(<request::$name as Request>::COMMAND),*];

        /// Answers every command, so a Node that forgets one does not compile. Not a stable interface.
        pub trait Handler<E>: $(Handle<request::$name, E> +)* Sized {}

        /// Answers a request given as JSON, with JSON whose keys are in their declared order. Not a stable interface.
        pub fn dispatch_json<E: From<Refusal> + From<serde_json::Error>>(
            command: &Command,
            request: serde_json::Value,
            handler: &impl Handler<E>,
        ) -> Result<String, E> {
            match command.name {
                _ if !request.is_object() => Err(command.bad_request("it is not a JSON object").into()),
                $(name if name == request::$name::COMMAND.name => {
                    let request = request::$name::deserialize(request)
                        .map_err(|fault| command.bad_request(&fault.to_string()))?;
                    Ok(serde_json::to_string(&request.dispatch(handler)?)?)
                })*
                _ => Err(command.bad_request("there is no such command").into()),
            }
        }
    };
}
pub(crate) use catalogue;

/// A response can gain fields, so no other crate may build one from a literal. A Node builds the struct of the same
/// name in `parts`, and converts it.
macro_rules! responses {
    ($(#[doc = $about:literal] $name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty,)* })*) => {
        $(
            #[doc = $about]
            #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
            #[non_exhaustive]
            pub struct $name {
                $($(#[$attribute])* pub $field: $type,)*
            }

            const _: () = {
                #[allow(missing_docs)]
                pub struct Parts { $(pub $field: $type,)* }

                impl crate::declare::HasParts for $name {
                    type Parts = Parts;
                }

                #[doc(hidden)]
                impl From<Parts> for $name {
                    fn from(parts: Parts) -> Self {
                        Self { $($field: parts.$field,)* }
                    }
                }
            };
        )*

        #[allow(missing_docs)]
        pub(super) mod parts {
            $(pub type $name = <super::$name as crate::declare::HasParts>::Parts;)*
        }
    };
}
pub(crate) use responses;

/// Names the struct from which a Node builds a response. Not a stable interface.
pub trait HasParts {
    /// A struct with the same fields, which can be written as a literal.
    type Parts;
}
