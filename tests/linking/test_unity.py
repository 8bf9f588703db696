"""Unity scripts, from source to link and finding. Expected kernels follow Unity's manual."""

import pytest

from tests.linking.engine_projects import (
    compute,
    dispatches,
    linked,
    meta,
    saved,
    script,
    shader_reference,
)

LOAD = 'ComputeShader cs = Resources.Load<ComputeShader>("Blur");\n'
BLUR = {"Assets/Resources/Blur.compute": compute("Wide", "Tall", "Mix")}
FIELD = "public ComputeShader cs;\n"
RUN = "void Run() { cs.Dispatch(0, 2, 2, 1); }"
TWINS = {
    "Assets/A/Near.compute": compute("Main"),
    "Assets/A/Near.compute.meta": meta("aa"),
    "Assets/B/Far.compute": compute("Main"),
    "Assets/B/Far.compute.meta": meta("bb"),
    "Assets/A/Effect.cs.meta": meta("ee"),
}


def links(project, files):
    return linked(project(files).workspace())


def rules(project, files):
    return [rule for rule, _, _ in project(files).findings() if not rule.startswith("group-not")]


@pytest.mark.parametrize(
    ("members", "kernel", "expected"),
    [
        ("", "1", "Tall"),
        ("const int Last = 2;", "Last", "Mix"),
        ("int unset;", "unset", "Wide"),
        ("enum K { First, Second }", "(int)K.Second", "Tall"),
        ("", 'cs.FindKernel("Mix")', "Mix"),
        ("", 'cs.FindKernel("Wide") + 1', "Tall"),
        ('const string N = "Ta";', 'cs.FindKernel(N + "ll")', "Tall"),
        ('string n = "M";', 'cs.FindKernel($"{n}ix")', "Mix"),
        ("", 'cs.FindKernel(string.Format("{0}ix", "M"))', "Mix"),
        ("enum K { Mix, Tall }", "cs.FindKernel(K.Mix.ToString())", "Mix"),
        ("enum K { Mix, Tall }", "cs.FindKernel(nameof(K.Tall))", "Tall"),
        ("enum K { Mix, Tall } public K mode;", "cs.FindKernel(mode.ToString())", "Mix Tall"),
        ("public bool b;", 'cs.FindKernel(b ? "Mix" : "Wide")', "Mix Wide"),
        ('int k = -1; void Start() { k = cs.FindKernel("Tall"); }', "k", "Tall"),
        ('int K => cs.FindKernel("Mix");', "K", "Mix"),
        ("enum K { Mix, Tall } Dictionary<K, int> map = Build();", "map[K.Tall]", "Tall"),
        (
            'string[] names = { "Mix", "Tall" }; int[] ids = new int[2];\n'
            "void Start() { for (int i = 0; i < 2; i++) ids[i] = cs.FindKernel(names[i]); }",
            "ids[1]",
            "Tall",
        ),
        ("public int chosen;", "chosen", ""),
        ("", "7", ""),
    ],
)
def test_the_ways_to_choose_a_kernel(project, members, kernel, expected):
    body = f"{LOAD}{members}\nvoid Run() {{ cs.Dispatch({kernel}, 2, 2, 1); }}"
    found = links(project, {**BLUR, "Assets/Effect.cs": script(body)})
    assert found == [[f"Blur:{name}" for name in expected.split()]]


@pytest.mark.parametrize(
    "load",
    [
        'Resources.Load<ComputeShader>("Post/Blur")',
        'Instantiate(Resources.Load("Post/" + "Blur") as ComputeShader)',
        'AssetDatabase.LoadAssetAtPath<ComputeShader>("Assets/Resources/Post/Blur.compute")',
        'AssetDatabase.LoadAssetAtPath<ComputeShader>(AssetDatabase.GUIDToAssetPath("aa"))',
    ],
)
def test_a_load_picks_among_files_of_one_name(project, load):
    files = {
        "Assets/Blur.compute": compute("Other"),
        "Assets/Resources/Post/Blur.compute": compute("Main"),
        "Assets/Resources/Post/Blur.compute.meta": meta("aa"),
        "Assets/Effect.cs": script(f"ComputeShader cs;\nvoid Start() {{ cs = {load}; }}\n{RUN}"),
    }
    assert links(project, files) == [["Blur:Main"]]


def test_editor_only_code_is_read(project):
    body = (
        f"ComputeShader cs;\n#if UNITY_EDITOR\nvoid Start() {{ cs = {LOAD[19:]} }}\n#endif\n{RUN}"
    )
    files = {**BLUR, "Assets/Effect.compute": compute("Other"), "Assets/Effect.cs": script(body)}
    assert links(project, files) == [["Blur:Wide"]]


def test_a_shader_that_is_absent_is_never_guessed(project):
    files = {"Assets/Effect.compute": compute("Main"), "Assets/Effect.cs": script(LOAD + RUN)}
    (row,) = dispatches(project(files).workspace())
    assert (row.kernels, row.unlinked) == ((), 'no compute shader in the project is named "Blur"')


@pytest.mark.parametrize("name", ["Main.unity", "Thing.prefab", "Settings.asset"])
def test_a_saved_reference_beats_the_nearest_shader(project, name):
    files = {
        **TWINS,
        "Assets/A/Effect.cs": script(FIELD + RUN),
        f"Assets/{name}": saved("ee", f"  cs: {shader_reference('bb')}"),
        "Assets/Other.unity": saved("ff", f"  cs: {shader_reference('aa')}"),
    }
    assert links(project, files) == [["Far:Main"]]


def test_a_scripts_default_reference(project):
    default = f"MonoImporter:\n  defaultReferences:\n  - cs: {shader_reference('bb')}\n"
    files = {**TWINS, "Assets/A/Effect.cs": script(FIELD + RUN)}
    assert links(project, {**files, "Assets/A/Effect.cs.meta": meta("ee") + default}) == [
        ["Far:Main"]
    ]


def test_a_scene_overrides_a_prefabs_field(project):
    override = (
        "%YAML 1.1\n--- !u!1001 &5\nPrefabInstance:\n  m_Modification:\n    m_Modifications:\n"
        "    - target: {fileID: 11, guid: cc, type: 3}\n      propertyPath: cs\n      value: \n"
        f"      objectReference: {shader_reference('bb')}\n"
    )
    files = {
        **TWINS,
        "Assets/A/Effect.cs": script(FIELD + RUN),
        "Assets/Thing.prefab": saved("ee", "  cs: {fileID: 0}"),
        "Assets/Thing.prefab.meta": meta("cc"),
        "Assets/Main.unity": override,
    }
    assert links(project, files) == [["Far:Main"]]


def test_an_element_of_a_saved_array(project):
    items = f"  all:\n  - {shader_reference('aa')}\n  - {shader_reference('bb')}"
    body = "public ComputeShader[] all;\nvoid Run() { all[1].Dispatch(0, 2, 2, 1); }"
    files = {**TWINS, "Assets/A/Effect.cs": script(body), "Assets/Main.unity": saved("ee", items)}
    assert links(project, files) == [["Far:Main"]]


def test_an_edited_scene_changes_the_link(project):
    files = {**TWINS, "Assets/A/Effect.cs": script(FIELD + RUN)}
    scene = {"Assets/Main.unity": saved("ee", f"  cs: {shader_reference('bb')}")}
    workspace = project({**files, **scene}).workspace()
    assert linked(workspace) == [["Far:Main"]]
    project({"Assets/Main.unity": saved("ee", f"  cs: {shader_reference('aa')}")})
    workspace.files_changed([project.path("Assets/Main.unity")])
    assert linked(workspace) == [["Near:Main"]]


def test_each_subclass_has_its_own_saved_shader(project):
    files = {
        **TWINS,
        "Assets/A/Effect.cs": script(FIELD),
        "Assets/One.cs": script(RUN, "One", "Effect"),
        "Assets/One.cs.meta": meta("01"),
        "Assets/Two.cs": script(RUN, "Two", "Effect"),
        "Assets/Two.cs.meta": meta("02"),
        "Assets/One.unity": saved("01", f"  cs: {shader_reference('bb')}"),
        "Assets/Two.unity": saved("02", f"  cs: {shader_reference('aa')}"),
    }
    assert links(project, files) == [["Far:Main"], ["Near:Main"]]


def test_with_no_scene_the_nearest_shader_with_the_kernel_is_taken(project):
    body = FIELD + 'void Run() { cs.Dispatch(cs.FindKernel("Main"), 2, 2, 1); }'
    assert links(project, {**TWINS, "Assets/B/Other.cs": script(body, "Other")}) == [["Far:Main"]]


def test_a_shader_without_the_properties_is_not_guessed(project):
    body = FIELD + (
        'void Run() { int k = cs.FindKernel("Main"); cs.SetBuffer(k, "Boids", b);\n'
        "cs.Dispatch(k, 2, 2, 1); }"
    )
    assert links(project, {**TWINS, "Assets/A/Effect.cs": script(body)}) == [[]]


def test_a_shader_named_like_the_field(project):
    body = "public ComputeShader farShader;\nvoid Run() { farShader.Dispatch(0, 2, 2, 1); }"
    assert links(project, {**TWINS, "Assets/A/Effect.cs": script(body)}) == [["Far:Main"]]


def test_an_extension_method_is_linked_at_each_call(project):
    helper = """using UnityEngine;
    static class Helper {
        public static void Cover(this ComputeShader s, int x, int y, int kernel = 0) {
            s.GetKernelThreadGroupSizes(kernel, out var a, out var b, out _);
            s.Dispatch(kernel, (x + (int)a - 1) / (int)a, (y + (int)b - 1) / (int)b, 1);
        }
    }"""
    body = LOAD + "void Run() {\ncs.Cover(100, 17);\ncs.Cover(8, 8, kernel: 2); }"
    workspace = project(
        {**BLUR, "Assets/Helper.cs": helper, "Assets/Effect.cs": script(body)}
    ).workspace()
    assert linked(workspace) == [["Blur:Wide"], ["Blur:Mix"]]
    assert dispatches(workspace)[0][3] == (13, 3, 1)


def test_an_overload_is_chosen_by_the_type_of_an_engines_member(project):
    body = (
        f"{LOAD}static void Go(ComputeShader s, int n, int k) {{ s.Dispatch(k, n, 1, 1); }}\n"
        "static void Go(ComputeShader s, Texture2D t, int k) { }\n"
        "void Run(ComputeBuffer b) { Go(cs, b.count, 1); }"
    )
    assert links(project, {**BLUR, "Assets/Effect.cs": script(body)}) == [["Blur:Tall"]]


def test_an_object_that_wraps_one_kernel(project):
    wrapper = """using UnityEngine;
    public class Pass {
        ComputeShader shader; int index;
        public Pass(ComputeShader s, string name) { shader = s; index = s.FindKernel(name); }
        public void Go(int n) { shader.Dispatch(index, n, n, 1); }
    }"""
    body = (
        f'{LOAD}Pass a, b;\nvoid Start() {{ a = new Pass(cs, "Mix"); b = new Pass(cs, "Tall"); }}\n'
        "void Run() {\na.Go(2);\nb.Go(3); }"
    )
    files = {**BLUR, "Assets/Pass.cs": wrapper, "Assets/Effect.cs": script(body)}
    assert links(project, files) == [["Blur:Mix"], ["Blur:Tall"]]


def test_a_render_graph_pass(project):
    body = (
        f"{LOAD}class Data {{ public ComputeShader shader; public int kernel; }}\n"
        'void Record(RenderGraph g) { using (var b = g.AddComputePass<Data>("x", out var d)) {\n'
        'd.shader = cs; d.kernel = cs.FindKernel("Tall");\n'
        "b.SetRenderFunc((Data data, ComputeGraphContext c) =>\n"
        "c.cmd.DispatchCompute(data.shader, data.kernel, 2, 2, 1)); } }"
    )
    assert links(project, {**BLUR, "Assets/Effect.cs": script(body)}) == [["Blur:Tall"]]


def test_other_dispatch_methods_are_not_dispatches(project):
    body = (
        f"{LOAD}RayTracingShader rays; EventBus bus;\n"
        'void Run() { rays.Dispatch("Gen", 8, 8, 1); bus.Dispatch(1, 2, 3, 4);\n'
        'x.y.Dispatch("Gen", 8, 8, 1); }'
    )
    assert links(project, {**BLUR, "Assets/Effect.cs": script(body)}) == []


def family(small_tile):
    base = script(
        "protected abstract string Name { get; }\nprotected virtual int Tile => 16;\n"
        "void Run(Texture t) { Resources.Load<ComputeShader>(Name)\n"
        ".Dispatch(0, (t.width + Tile - 1) / Tile, (t.height + Tile - 1) / Tile, 1); }"
    )
    named = 'protected override string Name => "{}";'.format
    tile = f"protected override int Tile => {small_tile};"
    return {
        "Assets/Resources/Big.compute": compute("Main", size="16, 16, 1"),
        "Assets/Resources/Small.compute": compute("Main"),
        "Assets/Effect.cs": base,
        "Assets/Big.cs": script(named("Big"), "Big", "Effect"),
        "Assets/Small.cs": script(named("Small") + tile, "Small", "Effect"),
    }


def test_overridden_properties_go_together(project):
    assert links(project, family(8)) == [["Big:Main", "Small:Main"]]
    assert rules(project, family(8)) == []
    assert rules(project, family(32)) == ["divisor-mismatch"]


def test_a_base_constructor_is_seen_as_each_subclass_calls_it(project):
    base = (
        "protected ComputeShader cs; protected int tile;\n"
        "public Effect(string n, int t) { cs = Resources.Load<ComputeShader>(n); tile = t; }"
    )
    run = "void Run() { cs.Dispatch(0, 64 / tile, 64 / tile, 1); }"
    files = {
        **family(8),
        "Assets/Effect.cs": script(base),
        "Assets/Big.cs": script(f'Big() : base("Big", 16) {{ }}\n{run}', "Big", "Effect"),
        "Assets/Small.cs": script(f'Small() : base("Small", 8) {{ }}\n{run}', "Small", "Effect"),
    }
    workspace = project(files).workspace()
    assert linked(workspace) == [["Big:Main"], ["Small:Main"]]
    assert [row[3] for row in dispatches(workspace)] == [(4, 4, 1), (8, 8, 1)]


@pytest.mark.parametrize(
    ("validation", "expected"),
    [
        ("", ["truncating-division"]),
        ("size = Mathf.Max(size, 1);", ["truncating-division"]),
        ("size = Mathf.ClosestPowerOfTwo(size);", []),
        ("size -= size % 8;", []),
    ],
)
def test_a_field_that_the_editor_sets_may_be_rounded_by_code(project, validation, expected):
    body = (
        f"{LOAD}public int size = 256;\nvoid OnValidate() {{ {validation} }}\n"
        "void Run() { cs.Dispatch(0, size / 8, size / 8, 1); }"
    )
    assert rules(project, {**BLUR, "Assets/Effect.cs": script(body)}) == expected


FILL = """#pragma kernel Fill
RWStructuredBuffer<float> Items;
uint Count;
uint2 Size;
[numthreads(64, 1, 1)] void Fill(uint id : SV_DispatchThreadID) {
    if (id < Count && id < Size.y) Items[id] = 0;
}
"""


def run_of(project, body):
    from tests.linking.launched import dispatches_in

    files = {"Assets/Resources/Blur.compute": FILL, "Assets/Effect.cs": script(LOAD + body)}
    (launched,) = dispatches_in(project(files).database(), project.path("Assets/Effect.cs"))
    (run,) = launched.runs
    values = {wanted.data.label: value.value for wanted, value in run.arguments.items()}
    return values, {name: [side.value for side in sides] for name, sides in run.lengths.items()}


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ('cs.SetInt("Count", 5); cs.SetInt("Count", 7);', {"Count": 7}),
        ('cs.SetInt(Shader.PropertyToID("Count"), 5);', {"Count": 5}),
        ('cmd.SetComputeIntParams(cs, "Size", 3, 4);', {"Size.y": 4}),
        ('cs.SetInts("Size", new int[] { 3, 4 });', {"Size.y": 4}),
        ('cs.SetInt("Count", 5); if (flag) cs.SetInt("Count", 7);', {}),
        ('material.SetInt("Count", 5);', {}),
        ('cs.SetVector("Size", new Vector4(3, 4, 0, 0));', {}),
    ],
)
def test_the_values_set_on_a_shader(project, before, expected):
    head = "void Run(CommandBuffer cmd, Material material, bool flag)"
    assert run_of(project, f"{head} {{ {before} cs.Dispatch(0, 2, 1, 1); }}")[0] == expected


@pytest.mark.parametrize(("stride", "expected"), [(4, {"Items": [100]}), (12, {})])
def test_a_buffers_count_holds_only_for_the_same_element(project, stride, expected):
    body = f'void Start() {{ cs.SetBuffer(0, "Items", new ComputeBuffer(100, {stride})); }}\n{RUN}'
    assert run_of(project, body)[1] == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('int k = cs.FindKernel("Tal");', ["unknown-kernel"]),
        ('int k = cs.FindKernel("T" + "al");', ["unknown-kernel"]),
        ('int k = cs.FindKernel("Tall");', []),
        ('if (cs.HasKernel("Tal")) cs.FindKernel("Tal");', []),
        ('try { cs.FindKernel("Tal"); } catch (Exception) { }', []),
        ('cs.FindKernel("T" + name);', []),
    ],
)
def test_a_name_that_the_shader_lacks(project, body, expected):
    host = script(f"{LOAD}void Start() {{ {body} }}")
    assert rules(project, {**BLUR, "Assets/Effect.cs": host}) == expected


def test_a_name_is_not_blamed_on_a_shader_that_is_one_of_several_guesses(project):
    body = FIELD + 'void Start() { cs.FindKernel("Main"); cs.FindKernel("Gone"); }'
    files = {"Assets/X.compute": compute("Main"), "Assets/Effect.cs": script(body)}
    assert rules(project, files) == ["unknown-kernel"]
    assert rules(project, {"Assets/Y.compute": compute("Main")}) == []


def test_a_size_that_the_base_class_asks_for_is_the_subclasss_own(project):
    ask = "protected uint x, y; void A() { cs.GetKernelThreadGroupSizes(0, out x, out y, out _); }"
    run = "void Run() { cs.Dispatch(0, 64 / (int)x, 64 / (int)y, 1); }"
    files = {
        **TWINS,
        "Assets/B/Far.compute": compute("Main", size="16, 16, 1"),
        "Assets/A/Effect.cs": script(FIELD + ask),
        "Assets/A/Near.cs": script("", "Near", "Effect"),
        "Assets/A/Near.cs.meta": meta("01"),
        "Assets/B/Far.cs": script(run, "Far", "Effect"),
        "Assets/Main.unity": saved("01", f"  cs: {shader_reference('aa')}"),
    }
    assert dispatches(project(files).workspace())[0][3] == (4, 4, 1)


def test_the_limits_of_a_number_type_are_constants(project):
    body = LOAD + "void Run() { cs.Dispatch(0, Mathf.Min(int.MaxValue, 4), ushort.MaxValue, 1); }"
    (row,) = dispatches(project({**BLUR, "Assets/Effect.cs": script(body)}).workspace())
    assert row[3] == (4, 65535, 1)


def test_a_field_of_a_component_that_the_engine_finds(project):
    files = {
        **BLUR,
        "Assets/Grid.cs": script("internal int side = 64;", "Grid"),
        "Assets/Effect.cs": script(
            LOAD + "void Run() { cs.Dispatch(0, FindObjectOfType<Grid>().side / 8, 1, 1); }"
        ),
    }
    assert dispatches(project(files).workspace())[0][3] == (8, 1, 1)


def test_a_few_common_properties_do_not_name_a_shader(project):
    sets = 'cs.SetInt("width", 1); cs.SetInt("depth", 1); cs.SetInt("seed", 1);'
    body = (
        FIELD + f'void Run() {{ {sets} cs.SetTexture(0, "Result", t); cs.Dispatch(0, 2, 2, 1); }}'
    )
    files = {"Assets/Effect.cs": script(body), "Assets/Other.compute": compute("Main")}
    declared = "RWTexture2D<float> Result; int width;"
    assert links(project, {**files, "Assets/Noise.compute": compute("A", extra=declared)}) == [[]]
    fuller = {"Assets/Noise.compute": compute("A", extra=declared + " int depth, seed;")}
    assert links(project, fuller) == [["Noise:A"]]


def test_other_classes_fields_of_the_same_name_do_not_hide_one(project):
    body = (
        f"{LOAD}public int size = 256; int groups;\nvoid Start() {{ groups = size / 8; }}\n"
        "void Run() { cs.Dispatch(0, groups, groups, 1); }"
    )
    others = {f"Assets/C{n}.cs": script("public int size = 1;", f"C{n}") for n in range(12)}
    files = {**BLUR, **others, "Assets/Effect.cs": script(body)}
    assert rules(project, files) == ["truncating-division"]
