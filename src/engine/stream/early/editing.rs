//! The functions that search a list of intervals and add to it. All the sets of a stream share them.

use super::intervals::{FIELDS, FROM, Intervals, TO, copy};
use super::network::HEADER;
use crate::ir::{Code, FunctionId, Int, Module, Type};

#[derive(Clone, Copy)]
pub struct Editor {
    find: FunctionId,
    seek: FunctionId,
    insert: FunctionId,
}

impl Editor {
    pub fn define(module: &mut Module) -> Self {
        let int = Type::Int;
        let find = module.add_common("find_interval", &[int; 3], int, |code| {
            Intervals::from_parameters(code).find(code.parameter(2))
        });
        let seek = module.add_common("seek_interval", &[int; 3], int, seek);
        let remove = module.add_common("remove_intervals", &[int; 4], int, remove);
        let insert = module.add("insert_interval", &[int; 4], int, |code| {
            insert(code, find, remove)
        });
        Self { find, seek, insert }
    }

    /// The index of the first interval that ends after a position, or else their count.
    pub fn find<'a>(self, set: Intervals<'a>, position: Int<'a>) -> Int<'a> {
        position
            .code()
            .call(self.find, &[set.base, set.fields, position])
    }

    /// The address of that interval, or else of the last.
    pub fn seek<'a>(self, set: Intervals<'a>, position: Int<'a>) -> Int<'a> {
        let code = position.code();
        let interval = code.var(set.last());
        code.when(position.lt(set.last().load(FROM)), || {
            interval.set(code.call(self.seek, &[set.base, set.fields, position]));
        });
        interval.get()
    }

    /// Adds a range that is not empty. It gives the least range that has all that was new, which may be
    /// empty.
    pub fn add<'a>(self, set: Intervals<'a>, [from, to]: [Int<'a>; 2]) -> [Int<'a>; 2] {
        let code = from.code();
        let last = set.last();
        let end = last.load(TO);
        let new = [end, to].map(|position| code.var(position));

        // Most samples only make the last interval longer.
        code.either(
            last.load(FROM).le(from) & from.le(end),
            || last.store(TO, end.max(to)),
            || {
                new[0].set(code.call(self.insert, &[set.base, set.fields, from, to]));
                new[1].set(set.base.load(HEADER.added_to));
            },
        );
        new.map(|position| position.get())
    }

    /// Visits the whole of each interval that meets a range.
    pub fn each_meeting<'a>(
        self,
        set: Intervals<'a>,
        [from, to]: [Int<'a>; 2],
        visit: impl FnOnce([Int<'a>; 2]),
    ) {
        let code = from.code();
        let stop = to.min(set.last().load(TO));
        let position = code.var(from);

        code.while_(
            || position.get().lt(stop),
            || {
                let interval = self.seek(set, position.get());
                let start = interval.load(FROM);
                position.set(interval.load(TO));
                code.when(start.lt(to), || visit([start, position.get()]));
            },
        );
    }
}

/// For a position before the last interval.
fn seek(code: &Code) -> Int<'_> {
    let set = Intervals::from_parameters(code);
    set.at(set.find(code.parameter(2).named("position")))
}

/// Adds a range at any place. It gives the start of what is new, and leaves its end in the header.
fn insert(code: &Code, find: FunctionId, remove: FunctionId) -> Int<'_> {
    let set = Intervals::from_parameters(code);
    let from = code.parameter(2).named("from");
    let to = code.parameter(3).named("to");

    // A few stale intervals do no harm, so they are not looked for every time.
    let is_full = set.count().eq(set.fields.load(FIELDS.capacity));
    code.rarely(is_full | (set.count() & 7).eq(0), || {
        forget_oldest(set, remove)
    });

    // A ring that starts with the list's first interval can take a last one as it is.
    let turn = set.fields.load(FIELDS.turn);
    let is_appended = from.gt(set.last().load(TO)) & (turn.eq(0) | turn.eq(set.count()));
    code.when(is_appended, || {
        append(set, [from, to]);
        set.base.store(HEADER.added_to, to);
    });
    code.return_if(is_appended, from);

    // The intervals `first..past` meet the range or touch it.
    let first = code.var(set.count());
    let past = code.var(set.count());
    code.when(from.le(set.last().load(TO)), || {
        first.set(code.call(find, &[set.base, set.fields, from - 1]));
        let next = code.call(find, &[set.base, set.fields, to]);
        let touches = next.lt(set.count()) & set.at(next.min(set.count() - 1)).load(FROM).le(to);
        past.set(next + touches.bits());
    });
    let first = first.get();
    let past = past.get();

    let joined = [from, to].map(|position| code.var(position));
    let new = [from, to].map(|position| code.var(position));
    code.when(first.lt(past), || {
        let earliest = set.at(first);
        joined[0].set(from.min(earliest.load(FROM)));
        new[0].set(earliest.load(FROM).le(from).choose(earliest.load(TO), from));

        let latest = set.at(past - 1);
        joined[1].set(to.max(latest.load(TO)));
        new[1].set(latest.load(TO).ge(to).choose(latest.load(FROM), to));
    });

    // One interval is changed where it lies, so the ring need not be turned.
    code.when((past - first).ne(1), || {
        code.call(remove, &[set.base, set.fields, first, past - first]);
        open_slot(set, first);
    });
    set.at(first).store(FROM, joined[0].get());
    set.at(first).store(TO, joined[1].get());

    set.fields
        .store(FIELDS.last, set.at(set.count() - 1) - set.base);
    set.base.store(HEADER.added_to, new[1].get());
    new[0].get()
}

fn append<'a>(set: Intervals<'a>, [from, to]: [Int<'a>; 2]) {
    let count = set.count();
    let last = set.slot(set.wrapped(set.fields.load(FIELDS.head) + count));
    last.store(FROM, from);
    last.store(TO, to);

    set.fields.store(FIELDS.last, last - set.base);
    set.fields.store(FIELDS.turn, from.code().int(0));
    set.fields.store(FIELDS.count, count + 1);
}

/// Drops what no rule will read again, but for one interval, from which a `since` may still hold.
///
/// A ring has room for all that can matter, so if it is full its oldest interval does not.
fn forget_oldest(set: Intervals, remove: FunctionId) {
    let code = set.base.code();
    code.while_(
        || {
            let second = set.at((set.count() - 1).min(1));
            let is_stale = set.count().gt(1) & second.load(TO).lt(set.base.load(HEADER.floor));
            is_stale | set.count().eq(set.fields.load(FIELDS.capacity))
        },
        || {
            code.call(remove, &[set.base, set.fields, code.int(0), code.int(1)]);
            set.fields
                .store(FIELDS.last, set.at(set.count() - 1) - set.base);
        },
    );
}

/// Takes some intervals out, from an index on. The ring is then turned to where they were.
fn remove(code: &Code) -> Int<'_> {
    let set = Intervals::from_parameters(code);
    let index = code.parameter(2).named("index");
    let removed = code.parameter(3).named("removed");
    let count = set.count();

    // It goes the shorter way round.
    let ahead = index - set.fields.load(FIELDS.turn);
    let ahead = ahead.lt(0).choose(ahead + count, ahead);
    let head = code.var(set.fields.load(FIELDS.head));
    code.either(
        (ahead * 2).le(count),
        || {
            code.each(code.int(0), ahead, |_| {
                copy(
                    set.slot(head.get()),
                    set.slot(set.wrapped(head.get() + count)),
                );
                head.set(set.wrapped(head.get() + 1));
            });
        },
        || {
            code.each(ahead, count, |_| {
                head.set(set.wrapped(head.get() + set.fields.load(FIELDS.capacity) - 1));
                copy(
                    set.slot(set.wrapped(head.get() + count)),
                    set.slot(head.get()),
                );
            });
        },
    );

    set.fields
        .store(FIELDS.head, set.wrapped(head.get() + removed));
    set.fields.store(FIELDS.turn, index);
    set.fields.store(FIELDS.count, count - removed);
    count - removed
}

/// Makes room for one interval at the index that the ring has been turned to.
fn open_slot<'a>(set: Intervals<'a>, index: Int<'a>) {
    // It is the ring's last, so the one after it in the list is the ring's first.
    set.fields.store(FIELDS.count, set.count() + 1);
    set.fields.store(FIELDS.turn, index + 1);
}
