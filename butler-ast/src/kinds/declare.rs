//! The macro that turns the declaration of the node kinds into types.

/// What a checked field of each shape is. A node is named by its place in [`Butler::nodes`](crate::Butler::nodes).
pub(super) mod checked {
    pub(crate) type Formula = String;
    pub(crate) type Template = String;
    pub(crate) type OptionalTemplate = Option<String>;
    pub(crate) type Name = String;
    pub(crate) type Text = String;
    pub(crate) type Edge = Option<usize>;
    pub(crate) type Body = usize;
    pub(crate) type Bound = u64;
    pub(crate) type Seconds = u64;
    pub(crate) type Cases = Vec<crate::Case>;
    pub(crate) type Entity = crate::Entity;
    pub(crate) type Schema = serde_json::Value;
    pub(crate) type Flag = bool;
    pub(crate) type FlagOn = bool;
    pub(crate) type Rota = crate::v2::Rota;
    pub(crate) type Templates = Vec<String>;
    pub(crate) type NamedTemplates = Vec<(String, String)>;
    pub(crate) type Reference = String;
    pub(crate) type References = Vec<String>;
    pub(crate) type Descriptions = Vec<(String, String)>;
    pub(crate) type Span = Option<u64>;
}

/// The description, the typed step and the reader of every kind.
macro_rules! define_steps {
    ($(
        #[doc = $about:literal] $(#[$dialect:ident])?
        $variant:ident = $name:literal, price $price:expr, needs $needs:ident {
            $(#[doc = $field_about:literal] $(#[$field_dialect:ident])? $field:ident = $key:literal: $shape:ident,)*
        }
    )*) => {
        describe_kinds! {$(
            #[doc = $about] $(#[$dialect])?
            $variant = $name, price $price, needs $needs { $(#[doc = $field_about] $(#[$field_dialect])? $field = $key: $shape,)* }
        )*}

        /// What a node does. An edge is an index into [`Butler::nodes`](crate::Butler::nodes).
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub enum Step {$(
            #[doc = $about]
            #[non_exhaustive]
            $variant { $(#[doc = $field_about] $field: checked::$shape,)* },
        )*}

        /// Reads every field before giving up on any, so that each fault is reported.
        pub(crate) fn read_step(kind: &Kind, reader: &mut NodeReader) -> Option<Step> {
            match kind.name {
                $($name => {
                    $(let $field = reader.field($key, Shape::$shape);)*
                    Some(Step::$variant { $($field: $field?,)* })
                })*
                _ => None,
            }
        }
    };
}

/// Control is what the machine does by itself, for free. An effect reaches the world: each of its fields says `as` what
/// its handler takes it, which is a type of [`operand`](super::operand), and of which [`Sort`](super::operand::Sort) it is.
/// `#[v2]` marks what `mailda/v1` lacks. An effect with no `next` ends the run.
macro_rules! declare {
    (
        control {$(
            #[doc = $control_about:literal]
            $control:ident = $control_name:literal {
                $(#[doc = $part_about:literal] $(#[$part_dialect:ident])? $part:ident = $part_key:literal: $part_shape:ident,)*
            }
        )*}
        effects {$(
            #[doc = $about:literal] $(#[$dialect:ident])?
            $effect:ident = $name:literal, price $price:ident, needs $needs:ident {$(
                #[doc = $field_about:literal] $(#[$field_dialect:ident])?
                $field:ident = $key:literal: $shape:ident as $operand:ident, $sort:ident;
            )*}
            $(binds $binds:ident $(($which:ident))?: $binds_about:literal,)?
            $(next: $next_about:literal)?;
        )*}
    ) => {
        define_steps! {
            $(
                #[doc = $control_about]
                $control = $control_name, price None, needs Nothing {
                    $(#[doc = $part_about] $(#[$part_dialect])? $part = $part_key: $part_shape,)*
                }
            )*
            $(
                #[doc = $about] $(#[$dialect])?
                $effect = $name, price Some(budgets::$price), needs $needs {
                    $(#[doc = $field_about] $(#[$field_dialect])? $field = $key: $shape,)*
                    $(#[doc = $binds_about] bind = "as": Name,)?
                    $(#[doc = $next_about] next = "next": Edge,)?
                }
            )*
        }

        /// A step that the machine takes by itself.
        pub enum Control<'a> {$(
            #[doc = $control_about]
            $control { $(#[doc = $part_about] $part: &'a checked::$part_shape,)* },
        )*}

        /// An effect as its author wrote it.
        #[derive(Debug)]
        pub enum WrittenEffect {$(
            #[doc = $about]
            $effect { $(#[doc = $field_about] $field: checked::$shape,)* },
        )*}

        /// An effect with its fields evaluated, as its handler takes it.
        #[derive(Debug)]
        pub enum Effect {$(
            #[doc = $about]
            $effect { $(#[doc = $field_about] $field: <operand::$operand as Operand>::Evaluated,)* },
        )*}

        /// A step, for a match that must name every kind.
        pub enum Role<'a> {
            /// The machine takes it by itself.
            Control(Control<'a>),
            /// The host does it.
            Effect {
                /// What to do.
                effect: WrittenEffect,
                /// The name that its result is bound to, and what that is.
                binds: Option<(&'a str, Binds)>,
                /// The node to enter afterwards. `None` if the effect ends the run.
                next: Option<Option<usize>>,
            },
        }

        impl<'a> From<&'a Step> for Role<'a> {
            #[allow(clippy::redundant_pattern, reason = "an optional part of a macro must name what makes it optional")]
            fn from(step: &'a Step) -> Self {
                match step {
                    $(Step::$control { $($part,)* } => Self::Control(Control::$control { $($part,)* }),)*
                    $(Step::$effect { $($field,)* $(bind: bind @ declare!(@any $binds),)? $(next: next @ declare!(@any $next_about),)? } => Self::Effect {
                        effect: WrittenEffect::$effect { $($field: $field.clone(),)* },
                        binds: None$(.or(Some((bind.as_str(), Binds::$binds$(((*$which).into()))?))))?,
                        next: None$(.or(Some((*next, $next_about).0)))?,
                    },)*
                }
            }
        }

        impl WrittenEffect {
            /// Its templates, in the order that they are evaluated.
            pub fn templates(&self) -> Vec<Template<'_>> {
                match self {$(
                    Self::$effect { $($field,)* } => {
                        std::iter::empty()$(.chain(operand::$operand::templates($key, Sort::$sort, $field)))*.collect()
                    }
                )*}
            }

            /// Asks `evaluator` for the value of each template.
            pub fn evaluate<E: Evaluate>(&self, evaluator: &mut E) -> Result<Effect, E::Fault> {
                Ok(match self {$(
                    Self::$effect { $($field,)* } => Effect::$effect {
                        $($field: operand::$operand::evaluate($field, evaluator)?,)*
                    },
                )*})
            }
        }
    };
    // Lets a pattern appear only when its kind has that part.
    (@any $present:tt) => { _ };
}

pub(super) use declare;
pub(super) use define_steps;
