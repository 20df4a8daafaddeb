"""Cooperative matrices and tensors, against NumPy."""

import numpy as np
import pytest

from support.simulation import extensions, shader, words

NAMES = ("KHR_cooperative_matrix", "KHR_memory_scope_semantics", "NV_cooperative_matrix2")
A = np.arange(1, 257).reshape(16, 16)
OLD = -1


def result(run, body, declarations="", *, scope="Workgroup", kind="float", wave_size=4, size=8, source=A, **inputs):
    """The buffer `y`, as 8 by 8. `x` holds the source. `M(rows, columns, use)` is a matrix's type."""
    dtypes = {"float": ("<f4", "<f4"), "int8_t": ("i1", "<i4"), "uint8_t": ("u1", "<u4")}[kind]
    wide = kind.removesuffix("8_t")
    prelude = f"""{extensions(*NAMES)}
        layout(binding = 1) buffer X {{ {kind} x[]; }}; layout(binding = 2) buffer Y {{ {wide} y[]; }};
        #define M(rows, columns, use) coopmat<{kind}, gl_Scope{scope}, rows, columns, gl_MatrixUse##use>
        #define SUM(rows, columns) coopmat<{wide}, gl_Scope{scope}, rows, columns, gl_MatrixUseAccumulator>
        #define ROWS gl_CooperativeMatrixLayoutRowMajor
        #define COLUMNS gl_CooperativeMatrixLayoutColumnMajor
        {declarations}"""
    buffers = {(0, 1): [source.astype(dtypes[0]).tobytes()], (0, 2): [np.full(64, OLD).astype(dtypes[1]).tobytes()]}
    outcome = run(shader(body, prelude, size=size), buffers=buffers, wave_size=wave_size, **inputs)
    assert not outcome.faults
    return np.array(words(outcome, (0, 2), dtypes[1])).reshape(8, 8).tolist()


def corner(matrix):
    whole = np.full((8, 8), OLD, object)
    whole[: len(matrix), : len(matrix[0])] = matrix
    return whole.tolist()


PRODUCT = """M(4, 8, A) a; M(8, 6, B) b;
    coopMatLoad(a, x, 16, 16, ROWS); coopMatLoad(b, x, 4, 16, COLUMNS);
    coopMatStore(coopMatMulAdd(a, b, SUM(4, 6)({addend}){flags}), y, 0, 8, ROWS);"""


@pytest.mark.parametrize(
    ("scope", "wave_size", "size"),
    [("Subgroup", 4, 4), ("Subgroup", 64, 64), ("Workgroup", 4, 20), ("Workgroup", 32, 8)],
)
def test_a_product_does_not_depend_on_who_holds_the_elements(run, scope, wave_size, size):
    found = result(run, PRODUCT.format(addend=0.5, flags=""), scope=scope, wave_size=wave_size, size=size)
    assert found == corner(A[1:5, :8] @ A[:6, 4:12].T + 0.5)


@pytest.mark.parametrize(("kind", "dtype"), [("int8_t", "i1"), ("uint8_t", "u1")])
def test_an_integer_product_follows_the_signs_of_its_factors(run, kind, dtype):
    source = (A * 37).astype(dtype).astype(int)
    found = result(run, PRODUCT.format(addend=3, flags=""), kind=kind, source=source)
    assert [row[:6] for row in found[:4]] == (source[1:5, :8] @ source[:6, 4:12].T + 3).tolist()


def test_a_matrix_of_integers_is_scaled(run):
    body = "SUM(4, 6) m = SUM(4, 6)(7); coopMatStore(m * -3, y, 0, 8, ROWS);"
    assert result(run, body, kind="int8_t") == corner(np.full((4, 6), -21))


def test_an_integer_product_can_saturate(run):
    source, top = (A * 37).astype("i1").astype(int), 2**31 - 1
    body = PRODUCT.format(addend=top - 99, flags=", gl_MatrixOperandsSaturatingAccumulation")
    expected = np.minimum(source[1:5, :8] @ source[:6, 4:12].T + top - 99, top)
    assert result(run, body, kind="int8_t", source=source) == corner(expected)


@pytest.mark.parametrize("layout", [0, 1])
def test_a_specialization_constant_may_give_the_layout(run, layout):
    body = "SUM(4, 4) m; coopMatLoad(m, x, 0, 16, LAYOUT); coopMatStore(m, y, 0, 8, ROWS);"
    found = result(run, body, "layout(constant_id = 0) const int LAYOUT = 0;", spec_values={0: layout})
    assert found == corner(A[:4, :4].T if layout else A[:4, :4])


WHOLE = A[:4, :6]
CALLBACKS = """float mark(const in uint row, const in uint column, const in float own, const in float other) {
        return own + other + 1000.0 * row + 100.0 * column;
    }
    float larger(const in float a, const in float b) { return max(a, b); }
    float sum(const in float a, const in float b) { return a + b; }"""
ON_ELEMENTS = {
    "SUM(4, 6) r = m * 2.0 - m / m;": WHOLE * 2 - 1,
    "SUM(4, 6) r = m; for (int i = 0; i < r.length(); i++) r[i] = -r[i];": -WHOLE,
    "SUM(4, 6) r; coopMatPerElementNV(r, m, mark, m * 2.0);": 3 * WHOLE + 1000 * np.c_[:4] + 100 * np.arange(6),
    "M(6, 4, B) r; coopMatTransposeNV(r, m);": WHOLE.T,
    "M(4, 6, A) r = M(4, 6, A)(m);": WHOLE,
    "SUM(4, 3) r; coopMatReduceNV(r, m, gl_CooperativeMatrixReduceRowNV, sum);": np.tile(WHOLE.sum(1)[:, None], 3),
    "SUM(2, 6) r; coopMatReduceNV(r, m, gl_CooperativeMatrixReduceColumnNV, larger);": np.tile(WHOLE.max(0), (2, 1)),
    "SUM(2, 2) r; coopMatReduceNV(r, m, gl_CooperativeMatrixReduceRowAndColumnNV, sum);": np.full((2, 2), WHOLE.sum()),
    "SUM(2, 3) r; coopMatReduceNV(r, m, gl_CooperativeMatrixReduce2x2NV, sum);": WHOLE.reshape(2, 2, 3, 2).sum((1, 3)),
}


@pytest.mark.parametrize("statement", ON_ELEMENTS)
def test_operations_on_elements(run, statement):
    body = f"SUM(4, 6) m; coopMatLoad(m, x, 0, 16, ROWS); {statement} coopMatStore(r, y, 0, 8, ROWS);"
    assert result(run, body, CALLBACKS) == corner(ON_ELEMENTS[statement])


def tensor_load(mode, offsets, rest="", before=""):
    """Of 4 by 6 elements from the first 5 by 7 of `A`, over a matrix of nines."""
    return f"""tensorLayoutNV<2, gl_CooperativeMatrixClampMode{mode}NV> t
            = createTensorLayoutNV(2, gl_CooperativeMatrixClampMode{mode}NV);
        t = setTensorLayoutStrideNV(setTensorLayoutDimensionNV(t, 5, 7), 16, 1);
        t = setTensorLayoutClampValueNV(t, floatBitsToUint(0.5));
        {before} SUM(4, 6) m = SUM(4, 6)(9.0);
        coopMatLoadTensorNV(m, x, 0, sliceTensorLayoutNV(t, {offsets}){rest}); coopMatStore(m, y, 0, 8, ROWS);"""


@pytest.mark.parametrize(
    ("mode", "padding"),
    [
        ("Constant", {"constant_values": 0.5}),
        ("ClampToEdge", {"mode": "edge"}),
        ("Repeat", {"mode": "wrap"}),
        ("MirrorRepeat", {"mode": "reflect"}),
    ],
)
def test_a_load_past_the_edges_of_a_tensor(run, mode, padding):
    expected = np.pad(A[:5, :7].astype(float), 4, **padding)[2:6, 7:13]
    assert result(run, tensor_load(mode, "-2, 4, 3, 6")) == corner(expected)


def test_a_view_transposes(run):
    view = "tensorViewNV<2, false, 1, 0> v = createTensorViewNV(2, false, 1, 0);"
    assert result(run, tensor_load("Constant", "0, 6, 1, 4", ", v", view)) == corner(np.c_[A[:5, 1:5].T, [0.5] * 4])


def test_a_view_clips(run):
    view = "tensorViewNV<2> v = setTensorViewClipNV(createTensorViewNV(2), 1, 2, 2, 3);"
    expected = np.full((4, 6), 9)
    expected[1:3, 2:5] = A[1:3, 1:4]
    assert result(run, tensor_load("Undefined", "1, 2, 1, 3", ", v", view)) == corner(expected)


def test_a_store_stops_at_the_edges_of_a_tensor(run):
    body = """tensorLayoutNV<2, gl_CooperativeMatrixClampModeConstantNV> t
            = createTensorLayoutNV(2, gl_CooperativeMatrixClampModeConstantNV);
        t = setTensorLayoutStrideNV(setTensorLayoutDimensionNV(t, 3, 5), 8, 1);
        SUM(4, 6) m; coopMatLoad(m, x, 0, 16, ROWS);
        coopMatStoreTensorNV(m, y, 0, sliceTensorLayoutNV(t, -1, 4, 0, 6));"""
    assert result(run, body) == corner(A[1:4, :5])


def test_a_function_decodes_each_element_of_a_block(run):
    declarations = """layout(buffer_reference, buffer_reference_align = 4) buffer Block { float scale, base; };
        float decode(const in Block block, const in uint which[2], const in uint inside[2]) {
            return block.scale * inside[1] + block.base + 1000.0 * which[0];
        }"""
    body = """tensorLayoutNV<2> t = setTensorLayoutBlockSizeNV(createTensorLayoutNV(2), 1, 3);
        t = setTensorLayoutDimensionNV(t, 4, 6);
        SUM(4, 6) m; coopMatLoadTensorNV(m, x, 2, t, decode); coopMatStore(m, y, 0, 8, ROWS);"""
    scales, bases = (A.ravel()[2 + part : 18 : 2].reshape(4, 2).repeat(3, 1) for part in (0, 1))
    assert result(run, body, declarations) == corner(scales * (np.arange(6) % 3) + bases + 1000 * np.c_[:4])
