//! The macro that turns the declaration of the node kinds into types.

/// The description, the typed step and the reader of every kind.
macro_rules! define_steps {
    ($(
        #[doc = $about:literal] $(#$mark:tt)*
        $variant:ident = $name:literal, price $price:expr, needs $needs:ident {
            $(#[doc = $field_about:literal] $(#$field_mark:tt)* $field:ident = $key:literal: $shape:ident,)*
        }
    )*) => {
        describe_kinds! {$(
            #[doc = $about] $(#$mark)*
            $variant = $name, price $price, needs $needs {
                $(#[doc = $field_about] $(#$field_mark)* $field = $key: $shape,)*
            }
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
        pub(crate) fn read_step<R>(kind: &Kind, reader: &mut R) -> Option<Step>
        where
            $($(R: ReadField<checked::$shape>,)*)*
        {
            let mut fields = kind.fields.iter();
            match kind.name {
                $($name => {
                    $(let $field: Option<checked::$shape> = reader.read_field(fields.next()?);)*
                    Some(Step::$variant { $($field: $field?,)* })
                })*
                _ => None,
            }
        }
    };
}

/// Declares every kind of node. Control is what the machine does by itself, for free. An effect reaches the world, and
/// one with no `next` ends the run. A field of an effect is written `name = "key": Shape as Operand, Use;`:
///
/// - The [`Shape`](crate::Shape) is what a document may hold there.
/// - The [`operand`](super::operand) is what the effect's handler takes. It also says what a literal name stands for,
///   so a field that is `as Model` needs that model among the capabilities.
/// - The [`FieldUse`](super::operand::FieldUse) says whether a stranger's text may flow into it.
///
/// A kind or a field may be marked with any method of its description in `describe.rs`, such as `#[v2]`, `#[short]` or
/// `#[default("…")]`. Defaults and short forms are in the digest, so a released one can never change.
macro_rules! declare {
    (
        control {$(
            #[doc = $control_about:literal]
            $control:ident = $control_name:literal {
                $(#[doc = $part_about:literal] $(#$part_mark:tt)* $part:ident = $part_key:literal: $part_shape:ident,)*
            }
        )*}
        effects {$(
            #[doc = $about:literal] $(#$mark:tt)*
            $effect:ident = $name:literal, price $price:ident, needs $needs:ident {$(
                #[doc = $field_about:literal] $(#$field_mark:tt)*
                $field:ident = $key:literal: $shape:ident as $operand:ident, $field_use:expr;
            )*}
            $(binds $binds:ident $(($which:ident))? $(, default $binds_default:literal)?: $binds_about:literal,)?
            $(next: $next_about:literal)?;
        )*}
    ) => {
        define_steps! {
            $(
                #[doc = $control_about]
                $control = $control_name, price None, needs Nothing {
                    $(#[doc = $part_about] $(#$part_mark)* $part = $part_key: $part_shape,)*
                }
            )*
            $(
                #[doc = $about] $(#$mark)*
                $effect = $name, price Some(budgets::$price), needs $needs {
                    $(#[doc = $field_about] $(#$field_mark)* $field = $key: $shape,)*
                    $(#[doc = $binds_about] $(#[default($binds_default)])? bind = "as": Name,)?
                    $(#[doc = $next_about] next = "next": Edge,)?
                }
            )*
        }

        impl Step {
            /// What the literal fields of an effect stand for, each after its key.
            #[doc(hidden)]
            pub fn literals(&self) -> Vec<(&'static str, Literal<'_>)> {
                match self {
                    $(Self::$control { .. } => Vec::new(),)*
                    $(Self::$effect { $($field,)* .. } => {
                        std::iter::empty()$(.chain(operand::$operand::literals($key, $field)))*.collect()
                    })*
                }
            }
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
                    $(Step::$effect {
                        $($field,)*
                        $(bind: bind @ declare!(@any $binds),)?
                        $(next: next @ declare!(@any $next_about),)?
                    } => Self::Effect {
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
                        std::iter::empty()$(.chain(operand::$operand::templates($key, $field_use, $field)))*.collect()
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
