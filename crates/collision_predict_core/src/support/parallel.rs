//! The threads and vector instructions that a tick may use, and a queue that shares jobs among threads.

use core::ops::Range;
use std::sync::{Mutex, PoisonError};

use bevy_tasks::ComputeTaskPool;
use fearless_simd::Level;

/// The number of `f32`s in an AVX register.
pub(crate) const LANES: usize = 8;
/// Below this many bodies' worth of work, waking a thread costs more than it saves.
const WORTH_A_THREAD: usize = 2048;

/// Runs `$code` with `$simd` bound to the token of an instruction set that `$level` supports.
///
/// On x86-64 the code is compiled only for AVX2 and SSE2, unless the `every_simd_level` feature is on. The other instruction sets
/// gain little on vectors that are [`LANES`] wide, and each would be one more copy to compile.
macro_rules! with_simd {
    ($level:expr, $simd:pat => $code:expr) => {{
        #[cfg(all(target_arch = "x86_64", not(feature = "every_simd_level")))]
        let result = {
            let level: fearless_simd::Level = $level;
            match (level.as_avx2(), level.as_sse2()) {
                (Some(token), _) => fearless_simd::Simd::vectorize(token, #[inline(always)] || { let $simd = token; $code }),
                (_, Some(token)) => fearless_simd::Simd::vectorize(token, #[inline(always)] || { let $simd = token; $code }),
                _ => unreachable!("every x86_64 processor has SSE2"),
            }
        };
        #[cfg(not(all(target_arch = "x86_64", not(feature = "every_simd_level"))))]
        let result = fearless_simd::dispatch!($level, $simd => $code);
        result
    }};
}
pub(crate) use with_simd;

/// The threads and the vector instructions that a tick may use.
#[derive(Clone, Copy, Debug)]
pub struct Workers {
    /// The most threads to use, including the calling thread. It is at least one.
    pub max_threads: usize,
    /// The SIMD instruction set to use.
    pub simd: Level,
}

impl Workers {
    /// Uses the best instruction set that the processor supports, and a thread for each core up to `max_threads`.
    pub fn detect(max_threads: usize) -> Self {
        let cores = bevy_tasks::available_parallelism();
        Self {
            max_threads: max_threads.clamp(1, cores),
            simd: Level::new(),
        }
    }

    /// A single-threaded `Workers` for each instruction set that the processor supports, so that tests can compare them.
    pub fn at_each_level() -> Vec<Self> {
        let best = Level::new();
        let levels = [
            Some(Level::baseline()),
            Some(best),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            best.as_avx2().map(Level::Avx2),
            #[cfg(all(
                feature = "every_simd_level",
                any(target_arch = "x86", target_arch = "x86_64")
            ))]
            best.as_sse4_2().map(Level::Sse4_2),
            #[cfg(feature = "every_simd_level")]
            Some(Level::fallback()),
        ];
        levels.into_iter().flatten().map(Self::alone).collect()
    }

    /// Uses only the calling thread.
    pub(crate) const fn alone(simd: Level) -> Self {
        Self {
            max_threads: 1,
            simd,
        }
    }

    /// How many threads, including the calling thread, to use for work on this many bodies.
    pub fn threads_for(self, bodies: usize) -> usize {
        let pooled = ComputeTaskPool::try_get().map_or(0, |pool| pool.thread_num());
        (bodies / WORTH_A_THREAD).clamp(1, self.max_threads.min(pooled + 1))
    }

    /// Runs `work` on each job, where the jobs together cover about `bodies` bodies.
    pub(crate) fn run<J>(
        self,
        bodies: usize,
        jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(J) + Sync,
    ) {
        distribute(
            core::iter::repeat_n((), self.threads_for(bodies)),
            jobs,
            |(), job| work(job),
        );
    }
}

/// Runs `work` on each job, with one thread for each of the `states`. A thread takes the next job as soon as it is free.
pub(crate) fn distribute<T: Send, J>(
    mut states: impl ExactSizeIterator<Item = T> + Send,
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(&mut T, J) + Sync,
) {
    let Some(pool) = ComputeTaskPool::try_get().filter(|_| states.len() > 1) else {
        let Some(mut own) = states.next() else { return };
        return jobs.for_each(|job| work(&mut own, job));
    };
    let (threads, states, jobs) = (states.len(), Mutex::new(states), Mutex::new(jobs));
    on_threads(pool, threads, &|| {
        if let Some(mut state) = next(&states) {
            core::iter::from_fn(|| next(&jobs)).for_each(|job| work(&mut state, job));
        }
    });
}

/// Takes the next item from a queue that threads share.
fn next<I: Iterator>(queue: &Mutex<I>) -> Option<I::Item> {
    queue.lock().unwrap_or_else(PoisonError::into_inner).next()
}

/// Runs `work` once on each of `threads` threads, including the calling thread.
///
/// This function is not generic, because each instantiation of `scope` adds much to a game's compile time.
fn on_threads(pool: &ComputeTaskPool, threads: usize, work: &(dyn Fn() + Sync)) {
    pool.scope(|scope| {
        for _ in 1..threads {
            scope.spawn(async { work() });
        }
        work();
    });
}

/// The range of jobs that starts at `next` and makes up about `share` of the `total`, and the share that it really makes up. The
/// range holds at least one job.
pub(crate) fn next_jobs(next: usize, total: usize, share: f32) -> (Range<usize>, f32) {
    let count = ((share * total as f32).ceil() as usize).clamp(1, total - next);
    (next..next + count, count as f32 / total as f32)
}
