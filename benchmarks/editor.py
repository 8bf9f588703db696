"""Time from a keystroke to its diagnostics, and memory over many edits, in a real server process.

    python benchmarks/editor.py [--files 3000] [--edits 5000]

Exits with status 1 if a figure misses its goal.
"""

# The client comes from the tests, which carry no annotations.
# mypy: allow-untyped-calls

from __future__ import annotations

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.lsp.client import Client

GOALS_MS = {"Big.compute": 50, "Big.cs": 150}
MOST_GROWTH = 1.10

SHADER_HELPER = """\
float4 {name}Step{n}(float4 colour, float2 at)
{{
    float weight = saturate(dot(at, float2({n}, 0.5)));
    for (int i = 0; i < 4; i++)
        colour = lerp(colour, colour.wzyx, weight * i);
    return colour;
}}

"""
HOST_HELPER = """\
    float {name}Step{n}(float[] values)
    {{
        float total = {n};
        foreach (float value in values)
            total += Mathf.Max(value, 0.5f);
        return total / values.Length;
    }}

"""
CUDA = """\
__global__ void scale{n}(float* values, int count)
{{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) values[i] *= {n};
}}

void run{n}(float* values, int count) {{ scale{n}<<<(count + 255) / 256, 256>>>(values, count); }}
"""


def helpers(template: str, name: str, lines: int) -> str:
    return "".join(template.format(name=name, n=n) for n in range(lines // 8))


def shader(name: str, lines: int, typed: int = 0, size: int = 16) -> str:
    calls = "".join(
        f"    colour = {name}Step{n}(colour, id.xy);\n" for n in range(0, lines // 8, 8)
    )
    return f"""\
#pragma kernel {name}Main
#include "../Common.hlsl"
{helpers(SHADER_HELPER, name, lines)}[numthreads({size}, {size}, 1)]
void {name}Main(uint3 id : SV_DispatchThreadID)
{{
    float4 colour = {typed};
{calls}    Result[id.xy] = colour;
}}
"""


def host(name: str, lines: int, typed: int = 0, size: int = 16) -> str:
    return f"""\
using UnityEngine;
public class {name} : MonoBehaviour
{{
    public ComputeShader shader;
{helpers(HOST_HELPER, name, lines)}    void Render(RenderTexture image)
    {{
        int kernel = shader.FindKernel("{name}Main");
        shader.SetInt("Seed", {typed});
        shader.SetTexture(kernel, "Result", image);
        int across = (image.width + {size - 1}) / {size};
        int down = (image.height + {size - 1}) / {size};
        shader.Dispatch(kernel, across, down, 1);
    }}
}}
"""


def generate(root: Path, count: int) -> None:
    """Of every 30 files, two are a shader and its host, one is CUDA, and the rest are plain C#."""
    files = {
        "Common.hlsl": "RWTexture2D<float4> Result;\n",
        "Big/Big.compute": shader("Big", 1000),
        "Big/Big.cs": host("Big", 5000),
    }
    for n in range(count - len(files)):
        effect, folder = f"Effect{n // 30}", f"Part{n // 30}"
        if n % 30 == 0:
            files[f"{folder}/{effect}.compute"] = shader(effect, 80)
        elif n % 30 == 1:
            files[f"{folder}/{effect}.cs"] = host(effect, 160)
        elif n % 30 == 2:
            files[f"{folder}/scale{n}.cu"] = CUDA.format(n=n)
        else:
            body = helpers(HOST_HELPER, f"Plain{n}", 160)
            files[f"{folder}/Plain{n}.cs"] = f"using UnityEngine;\nclass Plain{n}\n{{\n{body}}}\n"
    (root / ".git").mkdir()
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)


def resident_megabytes(client: Client) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(client.process.pid)])) / 1024


def type_into(client: Client, folder: Path, edit: int) -> tuple[str, float]:
    """One edit, never the same twice. Every fifth makes the two sides disagree."""
    name, write, lines = [("Big.compute", shader, 1000), ("Big.cs", host, 5000)][edit // 10 % 2]
    size = 32 if edit % 5 == 3 else 16
    text = write("Big", lines, edit + 1, size)
    started = time.perf_counter()
    client.edit(folder / name, text)
    codes = client.codes(folder / "Big.cs")
    elapsed = time.perf_counter() - started
    if ("SL401" in codes) != (size != 16):
        sys.exit(f"edit {edit} of {name} gave the wrong diagnostics: {codes}")
    client.heard.clear()
    return name, elapsed * 1000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--files", type=int, default=3000)
    parser.add_argument("--edits", type=int, default=5000)
    arguments = parser.parse_args()
    edits = max(arguments.edits, 20)
    times: dict[str, list[float]] = {name: [] for name in GOALS_MS}
    memory = []
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        generate(root, arguments.files)
        started = time.perf_counter()
        with Client([root]) as client:
            status = client.settle()
            print(
                f"{arguments.files} files, {status['kernels']} kernels, {status['linked']} linked"
                f" dispatches: indexed in {time.perf_counter() - started:.1f} s"
            )
            for edit in range(edits):
                name, elapsed = type_into(client, root / "Big", edit)
                times[name].append(elapsed)
                if (edit + 1) % (edits // 5) == 0:
                    memory.append(resident_megabytes(client))
    met = memory[-1] <= memory[0] * MOST_GROWTH
    for name, taken in times.items():
        p95, median = statistics.quantiles(taken, n=20)[-1], statistics.median(taken)
        met &= p95 < GOALS_MS[name]
        print(
            f"{name}: median {median:.0f} ms, p95 {p95:.0f} ms (goal {GOALS_MS[name]} ms),"
            f" slowest {max(taken):.0f} ms"
        )
    print(f"resident MB after each fifth of {edits} edits:", *(f"{each:.0f}" for each in memory))
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
