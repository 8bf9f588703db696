import pytest

from tests.syntax.cfamily.shapes import show, signature, statement

DECLARATIONS = [
    ("cpp", "dim3 b(16, 16), g{n}", "b: 'dim3 = 'dim3{16, 16}, g: 'dim3 = 'dim3{n}"),
    ("cpp", "dim3 b = (16, 16)", "b: 'dim3 = (16 , 16)"),
    ("cpp", "int a[2][3] = {{1}}, *b, c", "a: 'int[2][3] = {{1}}, b: 'int*, c: 'int"),
    ("cpp", "unsigned const int n = 4", "const n: 'unsigned int = 4"),
    ("cpp", "const std::vector<float>& v = w", "const v: 'std::vector<'float>& = w"),
    ("cpp", "std::map<A, B> m", "m: 'std::map<A, B>"),
    ("cpp", "ref<Device> in", "in: 'ref<Device>"),
    ("cpp", "T * p", "p: 'T*"),
    ("cpp", "decltype(a + b) c = d", "c: 'auto = d"),
    ("cpp", "auto&& [a, b] = p", "a: 'auto& = p[0], b: 'auto& = p[1]"),
    ("cpp", "void (*run)(int) = &k", "run: 'void* = (&k)"),
    ("cpp", "Error (*run)(Parser p, int n)", "run: 'Error*"),
    ("cpp", "run(*p)(x)", "run((*p))(x)"),
    ("cpp", "ready && run()", "(ready && run())"),
    ("cpp", "std::function<void(const A&)> f", "f: 'std::function<'void>"),
    ("cpp", "struct S { int a; } s = {1}", "struct s: 'S = {1}"),
    ("cpp", "unsigned flag : 1", "flag: 'unsigned"),
    ("cpp", "using Tile = float[16]", "typedef Tile: 'float[16]"),
    ("cpp", "using namespace std", "nothing"),
    ("cpp", "namespace cg = cooperative_groups", "nothing"),
    ("cpp", "void launch(int n)", "nothing"),
    ("cpp", "int count()", "nothing"),
    ("cpp", 'asm volatile("mov %0;" : "=r"(x))', "unparsed"),
    ("cpp", "template <int N> constexpr int twice = 2 * N", "constexpr twice: 'int = (2 * N)"),
    (
        "cpp",
        "extern __shared__ __align__(16) float s[]",
        "@__align__(16) __shared__ extern s: 'float[_]",
    ),
    ("cpp", "float s[4] __attribute__((aligned(16)))", "@aligned(16) s: 'float[4]"),
    ("hlsl", "groupshared float4 tile[N][N + 1]", "groupshared tile: 'float4[N][(N + 1)]"),
    (
        "hlsl",
        "[[vk::binding(0)]] RWTexture2D<unorm float4> t : register(u0, space1)",
        "@binding(0) @register(u0, space1) t: 'RWTexture2D<'float4>",
    ),
    ("hlsl", "float a : packoffset(c0.x)", "@packoffset(c0.x) a: 'float"),
    ("glsl", "layout(local_size_x = 8 * 2) in", "@layout(local_size_x: (8 * 2)) in nothing"),
    (
        "glsl",
        "layout(binding = 0, rgba8) uniform highp image2D image",
        "@layout(binding: 0, rgba8) highp uniform image: 'image2D",
    ),
    ("glsl", "shared vec4[4] a, b", "shared a: 'vec4[4], shared b: 'vec4[4]"),
    ("glsl", "precision highp float", "float highp precision nothing"),
    ("slang", "let n : uint = 4", "n: 'uint = 4"),
    ("csharp", "[Range(1, 8)] public int? n = 2", "@Range(1, 8) public n: 'int = 2"),
    ("csharp", "A.B[] a = { 1 }, b", "a: 'A::B[_] = {1}, b: 'A::B[_]"),
    ("csharp", "var (x, y) = F()", "x: 'auto = F()[0], y: 'auto = F()[1]"),
    ("csharp", "(int x, var y) = F()", "({x: 'int, y: 'auto} = F())"),
    ("csharp", "(int x, int y) size = (8, 8)", "size: 'ValueTuple = {8, 8}"),
    ("csharp", "a.b[0] = c", "(a.b[0] = c)"),
]

SIGNATURES = [
    (
        "cpp",
        "template <class T, int N = 4> __global__ void __launch_bounds__(N) k(T* __restrict in)",
        "@__launch_bounds__(N) __global__ <T: 'typename, N: 'int = 4>(__restrict in: 'T*) -> 'void",
    ),
    (
        "cpp",
        "template <class... Ts, enable_if_t<A && B, int> = 0> void f(Ts&&... rest)",
        "<Ts: 'typename, : 'enable_if_t<(A && B), 'int> = 0>(... rest: 'Ts&) -> 'void",
    ),
    ("cpp", "EXPORT HRESULT WINAPI A::f(void) const", "EXPORT WINAPI const () -> 'HRESULT"),
    (
        "cpp",
        'extern "C" DEPRECATED("x") Id f(int, const A&)',
        "@DEPRECATED('x') extern (: 'int, const : 'A&) -> 'Id",
    ),
    ("cpp", "void f(int x = a < b, uint gx = 8)", "(x: 'int = (a < b), gx: 'uint = 8) -> 'void"),
    ("cpp", "void f(_In_reads_(n) int* p, ...)", "(@_In_reads_(n) p: 'int*) -> 'void"),
    ("cpp", "void f(void (*done)(int))", "(done: 'void*) -> 'void"),
    (
        "cpp",
        "[[nodiscard]] auto f() noexcept(true) -> T* override",
        "@nodiscard() noexcept override () -> 'T*",
    ),
    ("cpp", "explicit Pass(int n)", "explicit (n: 'int) -> _"),
    ("cpp", "Pass::~Pass()", "() -> _"),
    ("cpp", "bool operator<(A o)", "(o: 'A) -> 'bool"),
    ("cpp", "int operator()(int i) = 0", "(i: 'int) -> 'int"),
    (
        "hlsl",
        '[RootSignature("a," "b")] [numthreads(8, N, 1)] void main(uint3 id : SV_GroupID)',
        "@RootSignature('a,b') @numthreads(8, N, 1) (@semantic(SV_GroupID) id: 'uint3) -> 'void",
    ),
    ("hlsl", "API [numthreads(8, 1, 1)] void f()", "@numthreads(8, 1, 1) API () -> 'void"),
    ("hlsl", "void f(out vertices V v[3])", "(out vertices v: 'V[3]) -> 'void"),
    ("hlsl", "float4 f(inout A a) : SV_Target", "@semantic(SV_Target) (inout a: 'A) -> 'float4"),
    ("slang", "T f<T : IReal, let N : int>(T a)", "<T: 'typename, N: 'int>(a: 'T) -> 'T"),
    (
        "csharp",
        "public new static List<T> F<T>(this A a, ref float b, int? n = null) where T : class",
        "new public static <T: 'typename>(this a: 'A, ref b: 'float, n: 'int = null) -> 'List<T>",
    ),
]


@pytest.mark.parametrize(("language", "text", "shape"), DECLARATIONS)
def test_declaration(language, text, shape):
    assert show(statement(language, text)) == shape


@pytest.mark.parametrize(("language", "text", "shape"), SIGNATURES)
def test_signature(language, text, shape):
    assert show(signature(language, text)) == shape


def test_a_declarator_points_at_its_name():
    code = statement("cpp", "static const ns::T<int>* first = 0, second[2]")
    assert [code.texts[each.name_token] for each in code.node.declarators] == ["first", "second"]
