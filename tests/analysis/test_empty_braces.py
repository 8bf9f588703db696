"""`T{}` is 0 only for a number: a class may convert to anything (C++17 [dcl.init]/8)."""

import pytest

HOST = """
template <int N> struct Int {{ constexpr operator int() const {{ return N; }} }};
template <int N> struct Copy {{ using Threads = Int<N>; }};
template <class C> constexpr auto size(C const&) {{ return typename C::Threads{{}}; }}
using Count = unsigned;
__global__ void k(float* p) {{ p[threadIdx.x] = 1; }}
void run(float* p, Copy<32> c) {{ k<<<1, {}>>>(p); }}
"""


@pytest.mark.parametrize(
    "size", ["int(size(c))", "int(Int<32>{})", "Int<32>()", "std::integral_constant<int, 32>{}"]
)
def test_a_class_made_from_nothing_is_unknown(project, size):
    assert project({"a.cu": HOST.format(size)}).findings() == []


@pytest.mark.parametrize("size", ["int{}", "int()", "Count{}"])
def test_a_number_made_from_nothing_is_zero(project, size):
    assert project({"a.cu": HOST.format(size)}).findings() == [("group-size-invalid", "a.cu", 7)]
