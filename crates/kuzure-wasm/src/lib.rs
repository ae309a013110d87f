//! The WebAssembly half of the npm package, whose TypeScript half has the types and the documentation.

#[cfg(feature = "clock")]
mod clock;
#[cfg(feature = "engine")]
mod engine;
#[cfg(feature = "unfall")]
mod unfall;

/// Tells a JavaScript function of the stage of a job, and of the share of it that is done.
#[cfg(any(feature = "engine", feature = "unfall"))]
fn watched<T>(
    listener: Option<js_sys::Function>,
    job: impl FnOnce(&dyn kuzure::Progress) -> T,
) -> T {
    thread_local! {
        /// A `Progress` may be shared among threads, which a JavaScript value may not.
        static LISTENER: std::cell::RefCell<Option<js_sys::Function>> = const { std::cell::RefCell::new(None) };
    }
    LISTENER.set(listener);
    let result = job(&|stage: &str, done: u64, total: u64| {
        let (this, share) = (wasm_bindgen::JsValue::NULL, done as f64 / total.max(1) as f64);
        let listener = LISTENER.with_borrow(Clone::clone);
        listener.is_none_or(|it| it.call2(&this, &stage.into(), &share.into()).is_ok())
    });
    LISTENER.take();
    result
}
