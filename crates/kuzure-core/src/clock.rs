//! A monotonic clock, for profiling. No result may depend on it.

use std::time::Duration;

/// The time since the first call. In a browser it is always 0 without the feature `web-time`.
pub fn now() -> Duration {
    #[cfg(not(feature = "web-time"))]
    use std::time::Instant;
    #[cfg(feature = "web-time")]
    use web_time::Instant;

    static START: std::sync::OnceLock<Instant> = std::sync::OnceLock::new();
    let has_clock =
        cfg!(feature = "web-time") || !cfg!(all(target_family = "wasm", target_os = "unknown"));
    if has_clock { START.get_or_init(Instant::now).elapsed() } else { Duration::ZERO }
}
