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
}

/// The description, the typed step and the reader of every kind.
macro_rules! define_steps {
    ($(
        #[doc = $about:literal]
        $variant:ident = $name:literal, price $price:expr, needs $needs:ident {
            $(#[doc = $field_about:literal] $field:ident = $key:literal: $shape:ident,)*
        }
    )*) => {
        describe_kinds! {$(
            #[doc = $about]
            $variant = $name, price $price, needs $needs { $(#[doc = $field_about] $field = $key: $shape,)* }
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
/// its handler takes it, which is a type of [`operand`](super::operand).
macro_rules! declare {
    (
        control {$(
            #[doc = $control_about:literal]
            $control:ident = $control_name:literal {
                $(#[doc = $part_about:literal] $part:ident = $part_key:literal: $part_shape:ident,)*
            }
        )*}
        effects {$(
            #[doc = $about:literal]
            $effect:ident = $name:literal, price $price:ident, needs $needs:ident {
                $(#[doc = $field_about:literal] $field:ident = $key:literal: $shape:ident as $operand:ident,)*
            }
            $(binds $binds:ident $(($which:ident))?: $binds_about:literal,)?
            next: $next_about:literal;
        )*}
    ) => {
        define_steps! {
            $(
                #[doc = $control_about]
                $control = $control_name, price None, needs Nothing {
                    $(#[doc = $part_about] $part = $part_key: $part_shape,)*
                }
            )*
            $(
                #[doc = $about]
                $effect = $name, price Some(budgets::$price), needs $needs {
                    $(#[doc = $field_about] $field = $key: $shape,)*
                    $(#[doc = $binds_about] bind = "as": Name,)?
                    #[doc = $next_about] next = "next": Edge,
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
                /// The node to enter afterwards.
                next: Option<usize>,
            },
        }

        impl<'a> From<&'a Step> for Role<'a> {
            #[allow(clippy::redundant_pattern, reason = "an optional part of a macro must name what makes it optional")]
            fn from(step: &'a Step) -> Self {
                match step {
                    $(Step::$control { $($part,)* } => Self::Control(Control::$control { $($part,)* }),)*
                    $(Step::$effect { $($field,)* $(bind: bind @ declare!(@any $binds),)? next } => Self::Effect {
                        effect: WrittenEffect::$effect { $($field: $field.clone(),)* },
                        binds: None$(.or(Some((bind.as_str(), Binds::$binds$(((*$which).into()))?))))?,
                        next: *next,
                    },)*
                }
            }
        }

        impl WrittenEffect {
            /// Its templates, in the order that they are evaluated.
            pub fn templates(&self) -> Vec<Template<'_>> {
                match self {$(
                    Self::$effect { $($field,)* } => {
                        [$(operand::$operand::template($key, $field)),*].into_iter().flatten().collect()
                    }
                )*}
            }

            /// Asks `evaluator` for the value of each template.
            pub fn evaluate<E: Evaluate>(&self, evaluator: &mut E) -> Result<Effect, E::Fault> {
                Ok(match self {$(
                    Self::$effect { $($field,)* } => Effect::$effect {
                        $($field: operand::$operand::evaluate($key, $field, evaluator)?,)*
                    },
                )*})
            }
        }
    };
    // Lets a pattern appear only when its kind binds something.
    (@any $binds:ident) => { _ };
}

pub(super) use {declare, define_steps};
