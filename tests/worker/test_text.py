"""The worker's parsers read valid text, and reject other text with a reason."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infini_build.model import signature
from infini_build.model.dtypes import TYPES
from infini_build.platforms.common.binaries import parameter_sizes, registers
from infini_build.worker.cpu.core import ir

CONSTANTS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-(2**63), 2**64 - 1),
    st.floats(allow_nan=False),
    st.text(),
    st.sampled_from([signature.DType(name) for name in TYPES]),
)

MODULE = """\
#loc = loc("/a b/k\\22.py":11:1)
"builtin.module"() ({
  "tt.func"() <{function_type = (!tt.ptr<f32>) -> (), sym_name = "k"}> ({
  ^bb0(%x: !tt.ptr<f32> loc("x"(#loc))):
    %a:2 = "t.two"(%x) <{order = array<i32: 1, 0>, text = "a, \\"b\\" }>"}> : (!tt.ptr<f32>) -> (tensor<4x2x!tt.ptr<f16>>, i1) loc(#loc1)
    "cf.br"(%a#1)[^bb1] : (i1) -> () loc(#loc)
  ^bb1(%b: i1):  // pred: ^bb0
    "tt.return"() : () -> ()
  }) {noinline = false} : () -> () loc(#loc)
}) : () -> () loc(#loc)
#loc1 = loc(callsite("lib.py":3:4 at #loc))
"""  # noqa: E501


@given(st.recursive(CONSTANTS, lambda items: st.lists(items, max_size=3).map(tuple), max_leaves=6))
def test_tuples_survive_being_written_and_read(value):
    text = signature.constant_text(value)
    assert signature.parse_constant(text) == value
    item = f"(i32:16, constexpr({text}), (None,), ())"
    assert str(signature.parse_item(item)) == item


@given(st.lists(CONSTANTS, min_size=1, max_size=4))
def test_constants_survive_being_written_and_read(values):
    text = signature.join_items([signature.constant_text(value) for value in values])
    back = [signature.parse_constant(item) for item in signature.split_items(text)]
    assert [(type(v), v) for v in back] == [(type(v), v) for v in values]
    assert all(
        math.copysign(1, a) == math.copysign(1, b)
        for a, b in zip(back, values, strict=True)
        if type(a) is float
    )


@pytest.mark.parametrize(
    ("text", "item"),
    [
        (" * fp32 : 16 ", "*fp32:16"),
        ("*tl.bfloat16", "*bf16"),
        ("u1", "i1"),
        ("*bool:2GB:16", "*i1:16:2GB"),
    ],
)
def test_an_item_has_several_spellings(text, item):
    assert str(signature.parse_item(text)) == item


@pytest.mark.parametrize(
    "text", ["", "**fp32", "fp32:16", "i32:16:1", "*fp32:1", "None:16", "i32:"]
)
def test_a_bad_item_is_quoted_in_its_refusal(text):
    with pytest.raises(ValueError, match=r"is not a type|hint that is not valid") as refusal:
        signature.parse_item(text)
    assert f"'{text}'" in str(refusal.value)


def test_generic_ir_is_read():
    module = ir.parse(MODULE)
    entry, last = module.functions[0].regions[0]
    two, branch = entry.operations
    assert two.results == {"%a#0": ir.Type("!tt.ptr<f16>", (4, 2)), "%a#1": ir.Type("i1")}
    assert (two.integers("order"), two.text("text")) == ([1, 0], 'a, "b" }>')
    assert (branch.operands, branch.successors, last.arguments) == (
        ["%a#1"],
        ["^bb1"],
        {"%b": ir.Type("i1")},
    )
    assert list(module.places(two.location)) == [("lib.py", 3), ('/a b/k".py', 11)]


@given(st.integers(MODULE.index("({") + 1, MODULE.rindex("}) :") + 4))
def test_ir_that_is_cut_short_is_refused_with_its_line(length):
    with pytest.raises(ValueError, match=r"line \d+ of Triton's IR: expected"):
        ir.parse(MODULE[:length])


@given(
    st.integers(0, len(MODULE)), st.integers(0, 5), st.text('%"<>(){}[]:,=^#!\\\n 0x', max_size=3)
)
def test_ir_with_any_change_is_read_or_refused_with_its_line(start, length, text):
    try:
        ir.parse(MODULE[:start] + text + MODULE[start + length :])
    except ValueError as error:
        assert "line" in str(error)  # noqa: PT017


@given(st.sampled_from([b"", b"\x7fELF\x02\x01"]), st.binary(max_size=200))
def test_a_damaged_binary_has_no_registers(start, rest):
    assert registers(start + rest) is None


@pytest.mark.parametrize(("packed", "count"), [(b"\n", 10), (b"\xcc\x80", 128), (b"\xcd\2\0", 512)])
def test_registers_are_read_from_a_code_object(packed, count):
    assert registers(b"\xab.sgpr_count\7\xab.vgpr_count" + packed + b"\xb1.vgpr_spill") == count


def test_parameters_are_read_from_either_dialect_of_llvm():
    def sizes(parameters):
        text = f"declare void @k2(i8)\ndefine dso_local void @k({parameters}) #0 !dbg !7 {{\n"
        return parameter_sizes(text, "k")

    assert sizes("") == []
    assert sizes("ptr addrspace(1) captures(address, read) %0, i1 %1, half %2") == [8, 1, 2]
    assert sizes("float addrspace(1)* %0, i32 range(i32 0, 9) %1, double %2") == [8, 4, 8]
    assert sizes('ptr %0, ptr readonly byval([128 x i8]) align 64 "nvvm.grid" %1') == [8, 128]
    with pytest.raises(ValueError, match="is unknown"):
        sizes("ptr byval({ i32, i64 }) %0")
