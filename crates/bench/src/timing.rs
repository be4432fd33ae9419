use std::time::Instant;

/// Runs the contenders in turn, so that a change in the machine's load meets them all alike, and
/// returns the median milliseconds of each.
pub fn race<T>(contenders: &mut [T], rounds: usize, mut step: impl FnMut(&mut T)) -> Vec<f64> {
    let mut times = vec![Vec::new(); contenders.len()];
    for _ in 0..rounds.max(1) {
        for (contender, times) in contenders.iter_mut().zip(&mut times) {
            let start = Instant::now();
            step(contender);
            times.push(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    times.into_iter().map(median).collect()
}

pub fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
