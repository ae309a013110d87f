//! Compares results with the hashes in a crate's `tests/hashes/recorded.txt`.
//!
//! With `KUZURE_RECORD=1` the tests write their hashes to that file instead. They still fail if
//! SIMD paths or thread counts disagree. The tests of `kuzure` include this module too.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::{env, fs};

use kuzure_rigid::Simd;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hashes/recorded.txt");

/// A SIMD path and a thread count.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub simd: Simd,
    pub threads: usize,
}

impl Machine {
    /// The widest SIMD path at 1, 2 and 7 threads.
    pub fn thread_counts() -> Vec<Self> {
        [1, 2, 7].map(|threads| Self { simd: Simd::Auto, threads }).into()
    }

    /// [`Machine::thread_counts`], and every narrower SIMD path of this processor at one thread.
    pub fn all() -> Vec<Self> {
        let available = Simd::ALL.iter().filter(|&&simd| simd != Simd::Auto && simd.is_available());
        let narrower = available.rev().skip(1).map(|&simd| Self { simd, threads: 1 });
        Self::thread_counts().into_iter().chain(narrower).collect()
    }
}

/// A running checksum of exact bits.
#[derive(Default)]
pub struct Checksum(crc32fast::Hasher);

impl Checksum {
    pub fn integers(&mut self, values: impl IntoIterator<Item = u64>) {
        values.into_iter().for_each(|value| self.0.update(&value.to_le_bytes()));
    }

    pub fn numbers(&mut self, values: impl IntoIterator<Item: Into<f64>>) {
        self.integers(values.into_iter().map(|value| value.into().to_bits()));
    }
}

/// Asserts that `scene` gives the hash recorded under `name` on each of the machines.
pub fn assert_recorded<M: std::fmt::Debug>(
    name: &str,
    machines: impl IntoIterator<Item = M>,
    scene: impl Fn(&M, &mut Checksum),
) {
    let run = |machine| {
        let mut checksum = Checksum::default();
        scene(&machine, &mut checksum);
        (format!("{:08x}", checksum.0.finalize()), machine)
    };
    let results: Vec<_> = machines.into_iter().map(run).collect();
    let hash = &results[0].0;
    let table: Vec<_> = results.iter().map(|(hash, on)| format!("  {hash} on {on:?}")).collect();
    let table = table.join("\n");
    assert!(
        results.iter().all(|result| result.0 == *hash),
        "`{name}` depends on the SIMD path or the threads, which no result may:\n{table}"
    );
    let recorded = recorded_hash(name, hash);
    assert!(
        recorded.as_ref() == Some(hash),
        "`{name}` is recorded as {} in {FILE}, but gives\n{table}\n\
         If the change is meant, run this test with KUZURE_RECORD=1 and say why in the commit.",
        recorded.as_deref().unwrap_or("nothing"),
    );
}

/// The hash of `name` in the file, after storing `current` there if the user asks to record.
fn recorded_hash(name: &str, current: &str) -> Option<String> {
    static FILE_LOCK: Mutex<()> = Mutex::new(());
    let _guard = FILE_LOCK.lock().unwrap();
    let text = fs::read_to_string(FILE).expect(FILE);
    let mut hashes: BTreeMap<_, _> = text.lines().filter_map(|line| line.split_once(' ')).collect();
    if env::var_os("KUZURE_RECORD").is_some_and(|value| value == "1") {
        hashes.insert(name, current);
        let lines: Vec<_> = hashes.iter().map(|(name, hash)| format!("{name} {hash}\n")).collect();
        fs::write(FILE, lines.concat()).expect(FILE);
    }
    hashes.get(name).map(|&hash| hash.into())
}
