//! Gives tree-sitter its memory from one block for each thread, which is emptied after each file.
//!
//! A parse makes an allocation for nearly every node, and the tree is thrown away as soon as it has
//! been copied. Not freeing them one by one saves about a sixth of the time.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::Once;

/// Enough for a file of about a megabyte. Beyond it, memory comes from the C allocator again.
const BLOCK_BYTES: usize = 64 << 20;
/// As `malloc` has it.
const ALIGNMENT: usize = 16;

unsafe extern "C" {
    fn malloc(size: usize) -> *mut c_void;
    fn realloc(pointer: *mut c_void, size: usize) -> *mut c_void;
    fn free(pointer: *mut c_void);
}

struct Arena {
    block: Cell<*mut u8>,
    used: Cell<usize>,
    /// Zero while the arena is closed.
    limit: Cell<usize>,
    overflowed: Cell<bool>,
}

thread_local! {
    static ARENA: Arena = const {
        Arena { block: Cell::new(std::ptr::null_mut()), used: Cell::new(0), limit: Cell::new(0), overflowed: Cell::new(false) }
    };
}

/// Runs before any grammar is loaded, and so before tree-sitter has anything to work on.
pub fn install() {
    static INSTALL: Once = Once::new();
    let allocator = tree_sitter::Allocator {
        malloc: allocate,
        calloc: allocate_zeroed,
        realloc: reallocate,
        free: release,
    };
    // SAFETY: the four work together, align as `malloc` does, and never return null.
    INSTALL.call_once(|| unsafe { tree_sitter::set_allocator(Some(allocator)) });
}

/// While it lives, what tree-sitter allocates on this thread is in the arena.
pub struct Lease(());

impl Lease {
    /// # Safety
    ///
    /// Whatever tree-sitter makes or changes on this thread while the lease lives must be gone before
    /// the lease is, and must stay on this thread. Leases must not nest.
    pub unsafe fn take() -> Lease {
        ARENA.with(|arena| {
            if arena.block.get().is_null() {
                arena.block.set(from_c(BLOCK_BYTES).cast());
            }
            arena.used.set(0);
            arena.limit.set(BLOCK_BYTES);
            arena.overflowed.set(false);
        });
        Lease(())
    }

    /// A tree that lies wholly in the arena need not be taken apart.
    pub fn discard(&self, tree: tree_sitter::Tree) {
        if !ARENA.with(|arena| arena.overflowed.get()) {
            std::mem::forget(tree);
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        ARENA.with(|arena| arena.limit.set(0));
    }
}

fn from_c(size: usize) -> *mut c_void {
    // SAFETY: `malloc` takes any size.
    checked(unsafe { malloc(size.max(1)) })
}

/// Tree-sitter never checks for a null.
fn checked(pointer: *mut c_void) -> *mut c_void {
    if pointer.is_null() { std::process::abort() } else { pointer }
}

fn is_in_arena(pointer: *mut c_void) -> bool {
    let block = ARENA.with(|arena| arena.block.get());
    !block.is_null() && pointer.addr().wrapping_sub(block.addr()) < BLOCK_BYTES
}

unsafe extern "C" fn allocate(size: usize) -> *mut c_void {
    ARENA.with(|arena| {
        let start = arena.used.get();
        if size >= arena.limit.get().saturating_sub(start) {
            arena.overflowed.set(true);
            return from_c(size);
        }
        arena.used.set(start + size.max(1).next_multiple_of(ALIGNMENT));
        // SAFETY: `size` bytes from `start` lie within the block.
        unsafe { arena.block.get().add(start).cast() }
    })
}

unsafe extern "C" fn allocate_zeroed(count: usize, size: usize) -> *mut c_void {
    let size = count.saturating_mul(size);
    // SAFETY: that many bytes have just been allocated.
    unsafe {
        let pointer = allocate(size);
        pointer.write_bytes(0, size);
        pointer
    }
}

unsafe extern "C" fn reallocate(pointer: *mut c_void, size: usize) -> *mut c_void {
    // SAFETY: all that is copied lies in the arena, and a pointer outside it is the C allocator's.
    unsafe {
        if pointer.is_null() {
            return allocate(size);
        } else if !is_in_arena(pointer) {
            return checked(realloc(pointer, size.max(1)));
        }
        // No size is on record, so what was allocated after it may be copied along.
        let rest = ARENA.with(|arena| arena.block.get().addr() + arena.used.get() - pointer.addr());
        let moved = allocate(size);
        moved.copy_from_nonoverlapping(pointer, rest.min(size));
        moved
    }
}

unsafe extern "C" fn release(pointer: *mut c_void) {
    if !is_in_arena(pointer) {
        // SAFETY: it is null, or the C allocator's.
        unsafe { free(pointer) }
    }
}
