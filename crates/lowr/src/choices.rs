//! The options that are a choice among a few. They are the crate's own types, so that the pipeline's can change.

/// Declares an enum that may grow, with the names that `llc` has for its values.
macro_rules! choice {
    ($(#[$meta:meta])* $name:ident $(for $inner:ty)? { $($(#[$doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            /// Every value.
            pub const ALL: &'static [$name] = &[$($name::$variant,)*];

            /// As the command line has it.
            pub fn name(self) -> &'static str {
                match self { $($name::$variant => $text,)* }
            }
        }

        choice!(@convert $name $(for $inner)? { $($variant)* });
    };
    (@convert $name:ident for $inner:ty { $($variant:ident)* }) => {
        impl $name {
            pub(crate) fn into_inner(self) -> $inner {
                match self { $($name::$variant => <$inner>::$variant,)* }
            }
        }
    };
    (@convert $name:ident { $($variant:ident)* }) => {};
}
pub(crate) use choice;

choice! {
    /// What [`compile`](crate::compile) makes.
    FileType {
        /// In the syntax of GNU `as`.
        Assembly = "asm",
        /// A relocatable ELF file.
        Object = "obj",
        /// The module itself, as the text that LLVM 22 reads.
        Ir = "ll",
    }
}

choice! {
    /// How hard lowr tries.
    Level for lowr_codegen::Level {
        /// Compiles soonest.
        O0 = "0",
        /// The same as `O2`.
        O1 = "1",
        /// Makes fast code from IR that is already optimised.
        O2 = "2",
        /// The same as `O2`.
        O3 = "3",
    }
}

choice! {
    /// Whether the code must run at any address.
    RelocationModel for lowr_codegen::RelocationModel {
        /// It need not.
        Static = "static",
        /// It must. The module's `PIE Level` tells an executable from a library.
        Pic = "pic",
    }
}

choice! {
    /// How far apart code and data may lie.
    CodeModel for lowr_ir::CodeModel {
        /// Within 1 MiB, on AArch64.
        Tiny = "tiny",
        /// Within 2 GiB.
        Small = "small",
        /// In the last 2 GiB of the address space.
        Kernel = "kernel",
        /// Large variables may be anywhere.
        Medium = "medium",
        /// Anything may be anywhere.
        Large = "large",
    }
}

choice! {
    /// Which functions keep a frame pointer though they could do without.
    FramePointer for lowr_codegen::FramePointer {
        /// None.
        None = "none",
        /// None, but the register is not put to other use.
        Reserved = "reserved",
        /// Those that make calls. The others do not use the register.
        NonLeaf = "non-leaf",
        /// Those that make calls.
        NonLeafNoReserve = "non-leaf-no-reserve",
        /// All.
        All = "all",
    }
}
