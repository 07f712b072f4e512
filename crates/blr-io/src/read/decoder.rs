//! Running other libraries' decoders, which check most of what they read and panic on the rest.

use std::{cell::Cell, fmt, panic, sync::Once};

use super::error::{Origin, ReadError};

thread_local! {
    static IS_DECODING: Cell<bool> = const { Cell::new(false) };
}

impl Origin {
    /// Runs `decoder`, and reports its error or its panic as damage to a file of this `format`.
    pub(super) fn decode<T, E: fmt::Display>(
        &self,
        format: &'static str,
        decoder: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, ReadError> {
        // The hook prints before a panic is caught. All other panics still reach it.
        static QUIETEN: Once = Once::new();
        QUIETEN.call_once(|| {
            let hook = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                if !IS_DECODING.get() {
                    hook(panic);
                }
            }));
        });
        let was_decoding = IS_DECODING.replace(true);
        let outcome = panic::catch_unwind(panic::AssertUnwindSafe(decoder));
        IS_DECODING.set(was_decoding);
        outcome
            .map_err(|_| self.damaged(format, "its parts contradict each other"))?
            .map_err(|error| self.damaged(format, error))
    }
}
