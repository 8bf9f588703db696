"""Each project is right as it stands, and one change leaves a uniform without its value."""

import pytest

from tests.rules.test_layout_mismatch import UNREAL, changed

UNITY = {
    "Assets/Resources/Oil.compute": """#pragma kernel Fill
#pragma kernel Burn
RWStructuredBuffer<float> _Oil;
Texture2D<float> _Wind;
uint _Count;
float _Rate;
[numthreads(64, 1, 1)]
void Fill(uint3 id : SV_DispatchThreadID) { if (id.x < _Count) _Oil[id.x] = 1; }
[numthreads(64, 1, 1)]
void Burn(uint3 id : SV_DispatchThreadID) { if (id.x < _Count) _Oil[id.x] -= _Rate * _Wind[id.xy]; }
""",
    "Assets/Oil.cs": """using UnityEngine;
public class Oil {
    static readonly int RateId = Shader.PropertyToID("_Rate");
    ComputeShader shader = Resources.Load<ComputeShader>("Oil");
    public void Start(ComputeBuffer oil, Texture wind) {
        shader.SetInt("_Count", oil.count);
        shader.SetBuffer(0, "_Oil", oil);
        shader.SetBuffer(shader.FindKernel("Burn"), "_Oil", oil);
        shader.SetTexture(1, "_Wind", wind);
    }
    public void Run(CommandBuffer list, int n) {
        list.SetComputeFloatParam(shader, RateId, 0.1f);
        list.DispatchCompute(shader, 0, (n + 63) / 64, 1, 1);
        list.DispatchCompute(shader, 1, (n + 63) / 64, 1, 1);
    }
}
""",
}
OPENGL = {
    "oil.comp": """#version 430
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Oil { float oil[]; };
uniform uint count;
uniform float rate;
void main() { if (gl_GlobalInvocationID.x < count) oil[gl_GlobalInvocationID.x] -= rate; }
""",
    "oil.cpp": """struct Program {
    GLuint id;
    Program(const char* path) { id = link(path); }
    void use() { glUseProgram(id); }
    void setFloat(const char* name, float x) { glUniform1f(glGetUniformLocation(id, name), x); }
};
void run(unsigned n) {
    Program burn("oil.comp"), draw("oil.frag");
    burn.use();
    burn.setFloat("rate", 0.1f);
    glUniform1ui(glGetUniformLocation(burn.id, "count"), n);
    glDispatchCompute((n + 63) / 64, 1, 1);
    draw.use();
    draw.setFloat("gloss", 1.0f);
}
""",
    "oil.frag": "#version 430\nuniform float gloss;\nvoid main() {}\n",
}
LOCATED = changed(
    OPENGL,
    "uniform uint",
    "layout(location = 3) uniform uint",
    'glGetUniformLocation(burn.id, "count")',
    "3",
)
COUNT = 'shader.SetInt("_Count", oil.count);'
GL_COUNT = 'glUniform1ui(glGetUniformLocation(burn.id, "count"), n);'
BOUND = changed(
    OPENGL,
    "binding = 0",
    "binding = 2",
    GL_COUNT,
    GL_COUNT + "const int point = 2; glBindBufferBase(GL_SHADER_STORAGE_BUFFER, point, oil);",
)
RIGHT = {
    "a binding point": BOUND,
    "a binding point of unknown number": changed(BOUND, "point = 2", "point = pick()"),
    "bound in another file": changed(BOUND, "point = 2", "point = 1")
    | {"more.cpp": "void f(GLuint b) { glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, b); }"},
    "unity": UNITY,
    "opengl": OPENGL,
    "located": LOCATED,
    "unreal": UNREAL,
    "a loop over kernels": changed(
        UNITY,
        'shader.SetBuffer(0, "_Oil", oil);',
        "",
        'shader.SetBuffer(shader.FindKernel("Burn")',
        "for (int k = 0; k < 2; k++) shader.SetBuffer(k",
    ),
    "a global": changed(UNITY, COUNT, "")
    | {"Assets/All.cs": 'class All { void F() { Shader.SetGlobalInt("_Cou" + "nt", 4); } }'},
    "a helper with no source": changed(UNITY, COUNT, "Binder.Apply(shader, this);"),
    "a name from data": changed(UNITY, '"_Count"', "settings.name"),
    "another branch": changed(
        UNITY,
        COUNT,
        'shader.SetInt("_count", 1);' + COUNT,
        "uint _Count;",
        "uint _Count;\n#if OLD\nuint _count;\n#endif",
    ),
    "a float for a flag": changed(UNITY, "float _Rate", "uint _Rate", "_Rate *", "(_Rate > 0u) *"),
    "a default": changed(OPENGL, GL_COUNT, "", "uint count;", "uint count = 640u;"),
    "set elsewhere": changed(OPENGL, GL_COUNT, "") | {"more.cpp": 'void f() { put("count", 1); }'},
    "handed on": changed(OPENGL, GL_COUNT, "applySettings(burn);"),
}
LEFT_OVER = {
    "unity": changed(UNITY, COUNT, COUNT + 'shader.SetFloat("_Old", 1);'),
    "both spellings": changed(UNITY, COUNT, COUNT + 'shader.SetInt("_Counts", 1);'),
    "beside an image": changed(
        OPENGL,
        "uniform float rate;",
        "layout(r32f, binding = 0) uniform image2D heat;",
        "-= rate",
        "-= imageLoad(heat, ivec2(0)).x",
    ),
}
FAULTY = {
    "case": ("no uniform named _count", changed(UNITY, '"_Count"', '"_count"')),
    "cached id": ("nothing sets its _Rate", changed(UNITY, '"_Rate"', '"_Speed"')),
    "a slip at one call": (
        "no uniform named _Coumt",
        changed(UNITY, "int n) {", 'int n) { shader.SetInt("_Coumt", n);'),
    ),
    "beside a helper that nothing calls": (
        "reads _Count",
        changed(UNITY, COUNT, "")
        | {
            "Assets/H.cs": "class H { static void F(ComputeShader s, string n) => s.SetInt(n, 1); }"
        },
    ),
    "texture": ("nothing sets its _Wind", changed(UNITY, '"_Wind"', '"_Gust"')),
    "guard": ("reads _Count, which nothing sets", changed(UNITY, COUNT, "")),
    "initialiser": ("reads _Count", changed(UNITY, COUNT, "", "uint _Count;", "uint _Count = 9;")),
    "other kernel": ("Burn uses _Wind", changed(UNITY, "SetTexture(1", "SetTexture(0")),
    "float for int": ("SetFloat cannot set _Count", changed(UNITY, "SetInt", "SetFloat")),
    "unreal": ("reads count", changed(UNREAL, "Parameters->count = Num;", "")),
    "opengl, wrapper": ("nothing sets its rate", changed(OPENGL, '"rate"', '"speed"')),
    "opengl, table of locations": (
        "nothing sets its rate",
        changed(
            OPENGL,
            '"rate"',
            '"speed"',
            "glUniform1f(glGetUniformLocation(id, name), x); }",
            """glUniform1f(find(name), x); }
    std::map<std::string, int> known;
    int find(const char* name) {
        auto at = known.find(name);
        if (at != known.end()) return at->second;
        return known[name] = glGetUniformLocation(id, name);
    }""",
        ),
    ),
    "opengl, guard": ("reads count", changed(OPENGL, GL_COUNT, "")),
    "opengl, binding point": ("uses oil", changed(BOUND, "point = 2", "point = 1")),
    "opengl, nothing set at all": (
        "reads count",
        {
            "oil.comp": OPENGL["oil.comp"],
            "oil.cpp": 'void f() { glUseProgram(link("oil.comp")); glDispatchCompute(9, 1, 1); }',
        },
    ),
    "opengl, a kept location": (
        "glUniform1i cannot set count",
        changed(
            OPENGL,
            GL_COUNT,
            'GLint at = glGetUniformLocation(burn.id, "count"); glUniform1i(at, n);',
        ),
    ),
    "opengl, signed": ("glUniform1i cannot set count", changed(OPENGL, "1ui", "1i")),
    "opengl, location": ("no uniform at location 2", changed(LOCATED, "1ui(3", "1ui(2")),
    "opengl, located type": ("glUniform1f cannot set count", changed(LOCATED, "1ui", "1f")),
}


def unset(project, files, **options):
    report = project(files).lint(**options)
    assert not report.problems
    return [each for each in report.findings if each.rule == "uniform-never-set"]


@pytest.mark.parametrize("case", RIGHT)
def test_a_uniform_that_something_may_set_is_quiet(project, case):
    assert unset(project, RIGHT[case]) == []


@pytest.mark.parametrize("case", FAULTY)
def test_one_fault_gives_one_warning(project, case):
    words, files = FAULTY[case]
    (found,) = unset(project, files)
    assert found.level == "warning" and words in found.message


@pytest.mark.parametrize("case", LEFT_OVER)
def test_a_call_that_is_left_over_suggests_no_other_name(project, case):
    (found,) = unset(project, LEFT_OVER[case])
    assert found.level == "warning" and "remove the call" in found.help.lower()


@pytest.mark.parametrize(
    ("case", "name", "safe"), [("case", "_Count", True), ("cached id", "_Rate", False)]
)
def test_a_misspelt_name_is_put_right(project, case, name, safe):
    files = FAULTY[case][1]
    (found,) = unset(project, files)
    ((place, text),) = found.fix.edits
    script = files["Assets/Oil.cs"]
    assert script[: place.start] + text + script[place.end :] == UNITY["Assets/Oil.cs"]
    assert (text, found.fix.safe) == (name, safe)
