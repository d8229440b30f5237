"""Launches that Python has decided before, made again without it."""

from __future__ import annotations

from workbench.native.cpython import (
    decref,
    dict_item,
    float_type,
    hash_of,
    integer_of,
    new_integer,
    new_reference,
    new_tuple,
    none,
    true,
)
from workbench.native.intrinsics import load_real, load_single, stack_words
from workbench.native.jit import Object, native, python_builtin
from workbench.native.objects import FloatObject, NumpyArray, PythonObject, TupleObject
from workbench.vp.core.arrays import new_array, replaced, tuple_of
from workbench.vp.core.issuing import label
from workbench.vp.core.places import filed_under, key_in_place, mixed
from workbench.vp.core.pool import empty_garbage
from workbench.vp.core.state import net_address, objects_address
from workbench.vp.core.submitting import submit_kernel
from workbench.vp.layout import (
    BLANK,
    CHUNK,
    ISSUED,
    LONGEST_SMALL_STREAK,
    NO_KEY,
    NO_SIGN,
    NOT_BELOW_ZERO,
    NOT_NEGATIVE,
    POSITIVE_CONSTANT,
    QUICK,
    SIGN_COUNT,
    UNREAD_REPORTS,
    ZERO_CONSTANT,
    ArrayObject,
    FormObject,
    Net,
    Objects,
    Plan,
)


@native
def _sign_of(leaf: int) -> int:
    objects, kind = Objects(objects_address()), PythonObject(leaf).kind
    if kind == objects.array_type:
        array = ArrayObject(leaf)
        is_known = array.facts != none() and integer_of(array.facts) & NOT_NEGATIVE != 0
        return NOT_BELOW_ZERO if is_known or FormObject(array.form).is_never_negative == true() else NO_SIGN
    if kind == float_type():
        value = FloatObject(leaf).value
    elif NumpyArray(leaf).dtype == objects.double_type:
        value = load_real(NumpyArray(leaf).data)
    elif NumpyArray(leaf).dtype == objects.single_type:
        value = load_single(NumpyArray(leaf).data)
    else:
        return NO_SIGN
    return POSITIVE_CONSTANT if value > 0 else ZERO_CONSTANT if value == 0 else NO_SIGN


@python_builtin
def pattern_of(leaves: Object) -> Object:
    """For each leaf, SIGN_COUNT times the input that it is, plus its sign. A leaf that stands twice is one input."""
    items, count = TupleObject(leaves).items, TupleObject(leaves).length
    codes, inputs = stack_words(), 0
    for later in range(count):
        earlier = 0
        while items[earlier] != items[later]:
            earlier += 1
        codes[later] = codes[earlier] if earlier < later else SIGN_COUNT * inputs + _sign_of(items[later])
        inputs += earlier == later
    return tuple_of(codes, count)


@python_builtin
def inputs_of(leaves: Object, pattern: Object) -> Object:
    """The leaves, each once."""
    distinct, count = stack_words(), 0
    for position in range(TupleObject(leaves).length):
        if integer_of(TupleObject(pattern).items[position]) // SIGN_COUNT == count:
            distinct[count] = TupleObject(leaves).items[position]
            count += 1
    if count == TupleObject(leaves).length:
        return new_reference(leaves)
    inputs = new_tuple(count)
    for position in range(count):
        TupleObject(inputs).items[position] = new_reference(distinct[position])
    return inputs


@native
def _with_layout(key: int, array: ArrayObject) -> int:
    key = mixed(key, hash_of(array.shape))
    return key if array.strides == none() else mixed(key, hash_of(array.strides))


@native
def _job_key(plan: int, inputs: int, target: int, note: int) -> int:
    """A digest of all that the trace says of a kernel, apart from its times."""
    key = mixed(mixed(mixed(0, plan), hash_of(note)), Net(net_address()).offload_floor)
    for position in range(TupleObject(inputs).length):
        leaf = TupleObject(inputs).items[position]
        is_array = PythonObject(leaf).kind == Objects(objects_address()).array_type
        key = _with_layout(key, ArrayObject(leaf)) if is_array else mixed(key, position)
    return key_in_place(_with_layout(key, ArrayObject(target)), Objects(objects_address()).jobs)


@native
def _submit_known(plan: int, inputs: int, value: ArrayObject, target: ArrayObject, note: int, is_blank: bool) -> int:
    net, job, key = Net(net_address()), 0, NO_KEY
    if net.tracing:
        key = _job_key(plan, inputs, target.address, note)
        job = filed_under(Objects(objects_address()).jobs, key)
        if not job or net.next_id - net.reports_read > UNREAD_REPORTS:
            return key
    domain, axis = target.shape, -1
    if value.domain != none():
        domain, axis = TupleObject(value.domain).items[0], integer_of(TupleObject(value.domain).items[1])
    status = submit_kernel(Plan(plan), inputs, target.address, domain, axis, QUICK | BLANK * is_blank, 0, 0)
    if status < 0:
        return key
    if job:
        label(status // 2, integer_of(job))
    return ISSUED


@native
def _launch(value: ArrayObject, target: ArrayObject, note: int, is_blank: bool) -> int:
    if not Net(net_address()).is_quick:
        return NO_KEY
    if value.leaves == none():
        leaves = new_tuple(1)
        TupleObject(leaves).items[0] = new_reference(value.address)
    else:
        leaves = new_reference(value.leaves)
    pattern, outcome = pattern_of(leaves), NO_KEY
    known = dict_item(FormObject(value.form).launches, pattern)
    if known:
        inputs = inputs_of(leaves, pattern)
        outcome = _submit_known(integer_of(TupleObject(known).items[1]), inputs, value, target, note, is_blank)
        decref(inputs)
        if outcome == ISSUED and value.address == target.address and TupleObject(known).items[2] == true():
            facts = 0 if value.facts == none() else integer_of(value.facts)
            value.facts = replaced(value.facts, new_integer(facts | NOT_NEGATIVE))
    decref(pattern)
    decref(leaves)
    return outcome


@python_builtin
def launch_quickly(value: Object, target: Object, note: Object, is_blank: bool) -> int:
    """Do what `launch.launch` does and give ISSUED; or do nothing, and give NO_KEY or the key of its job."""
    outcome = _launch(ArrayObject(value), ArrayObject(target), note, is_blank)
    empty_garbage()
    return outcome


@python_builtin
def store_quickly(recipe: Object, why: Object) -> int:
    """The same for `launch.store`."""
    array = ArrayObject(recipe)
    outcome = _launch(array, array, why, True)
    if outcome == ISSUED:
        leaves = array.leaves
        array.form = replaced(array.form, new_reference(FormObject(array.form).leaf))
        array.domain = replaced(array.domain, new_reference(none()))
        array.uses = replaced(array.uses, new_integer(0))
        array.leaves = new_reference(none())
        decref(leaves)
    empty_garbage()
    return outcome


@python_builtin
def reduce_quickly(operand: Object, reduction: Object, axis: int) -> Object:
    """The recipe that `expressions.reduce` makes of one chunk, where that takes no decision; or None."""
    net, array = Net(net_address()), ArrayObject(operand)
    shape, is_recipe, size = TupleObject(array.shape), array.leaves != none(), integer_of(array.size)
    form = dict_item(FormObject(array.form).reduced, reduction)
    if not form or not size or integer_of(shape.items[axis]) > CHUNK:
        return new_reference(none())
    if size < net.small and not (is_recipe and net.small_streak < LONGEST_SMALL_STREAK):
        return new_reference(none())
    if is_recipe:
        # A small one may be computed twice, as for the two outputs of `min`.
        if array.domain != none() or integer_of(array.uses) > (size < net.small):
            return new_reference(none())
        array.uses = replaced(array.uses, new_integer(integer_of(array.uses) + 1))
        leaves = new_reference(array.leaves)
    else:
        leaves = new_tuple(1)
        TupleObject(leaves).items[0] = new_reference(operand)
    dims, domain, rank = stack_words(), new_tuple(2), 2
    for other in range(shape.length):
        dims[other] = 1 if other == axis else integer_of(shape.items[other])
        rank = other + 1 if other > 1 and dims[other] != 1 else rank
    TupleObject(domain).items[0], TupleObject(domain).items[1] = new_reference(array.shape), new_integer(axis)
    length = size // integer_of(shape.items[axis])
    result = new_array(form, FormObject(form).dtype, tuple_of(dims, rank), length, leaves)
    ArrayObject(result).domain = replaced(ArrayObject(result).domain, domain)
    return result
