//! A bounded store of what was read or worked out lately.

use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

pub struct Memo<K, V> {
    limit: usize,
    generations: Mutex<Generations<K, V>>,
}

/// When the young weigh more than the limit, they replace the old.
struct Generations<K, V> {
    young: FxHashMap<K, (V, usize)>,
    old: FxHashMap<K, (V, usize)>,
    weight: usize,
}

impl<K: Hash + Eq + Clone, V: Clone> Memo<K, V> {
    /// It holds about twice the `limit` at most.
    pub fn new(limit: usize) -> Self {
        let (young, old) = Default::default();
        Memo { limit, generations: Mutex::new(Generations { young, old, weight: 0 }) }
    }

    pub fn get(&self, key: &K) -> Option<V> {
        let mut generations = self.lock();
        if let Some((value, _)) = generations.young.get(key) {
            return Some(value.clone());
        }
        let (value, weight) = generations.old.remove(key)?;
        drop(generations);
        self.put(key, &value, weight);
        Some(value)
    }

    pub fn put(&self, key: &K, value: &V, weight: usize) {
        if weight >= self.limit {
            return;
        }
        let mut generations = self.lock();
        generations.young.insert(key.clone(), (value.clone(), weight));
        generations.weight += weight;
        if generations.weight > self.limit {
            generations.old = std::mem::take(&mut generations.young);
            generations.weight = 0;
        }
    }

    fn lock(&self) -> MutexGuard<'_, Generations<K, V>> {
        self.generations.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
