"""Users in arrays, against a plain dict."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from graphrec.core.keys import key_of, keys_of
from graphrec.snapshot.users import PackedUsers, User, Users
from graphrec.store.lookup import SeenItems

IDS = ["ann", "bob", "é/😀", "7", "a\0"]
KEYS = st.lists(st.integers(-(2**63), 2**63 - 1), max_size=3)
SEEN = st.tuples(KEYS, KEYS)


def seen_items(id, lists):
    return SeenItems(key_of(id), *(np.array(own, np.int64) for own in lists))


@given(
    st.dictionaries(st.sampled_from(IDS), SEEN),
    st.lists(st.dictionaries(st.sampled_from(IDS), st.none() | SEEN), max_size=3),
)
def test_changes_count_before_and_after_a_merge(expected, rounds):
    users = Users(PackedUsers.of({id: seen_items(id, own) for id, own in expected.items()}), {})
    for changes in rounds:
        users.forget(keys_of(id for id, own in changes.items() if own is None))
        for id, own in changes.items():
            if own:
                users.changed[key_of(id)] = User(id, seen_items(id, own))
        expected = {id: own for id, own in (expected | changes).items() if own}
        for form in (users, users := users.merged_if_due()):
            for id in IDS:
                seen = form.seen_by(id)
                assert (seen and (seen.owned.tolist(), seen.rejected.tolist())) == expected.get(id)
                assert form.id_of(key_of(id)) == (id if id in expected else None)
        assert users.packed.all_ids() == sorted(expected, key=key_of)
