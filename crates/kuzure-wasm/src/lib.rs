//! The WebAssembly half of the npm package, whose TypeScript half has the types and the documentation.

#[cfg(feature = "clock")]
mod clock;
#[cfg(feature = "engine")]
mod engine;
#[cfg(feature = "unfall")]
mod unfall;

/// Runs a job, and calls a JavaScript function with its stage and the fraction that is done.
#[cfg(any(feature = "engine", feature = "unfall"))]
fn with_progress<T>(
    listener: Option<js_sys::Function>,
    job: impl FnOnce(&dyn kuzure::Progress) -> T,
) -> T {
    thread_local! {
        /// A `Progress` must be `Sync`, so it cannot capture a JavaScript value.
        static LISTENER: std::cell::RefCell<Option<js_sys::Function>> = const { std::cell::RefCell::new(None) };
    }
    LISTENER.set(listener);
    let result = job(&|stage: &str, done: u64, total: u64| {
        let (this, fraction) = (wasm_bindgen::JsValue::NULL, done as f64 / total.max(1) as f64);
        let listener = LISTENER.with_borrow(Clone::clone);
        listener
            .is_none_or(|listener| listener.call2(&this, &stage.into(), &fraction.into()).is_ok())
    });
    LISTENER.take();
    result
}
