#version 450

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0, rgba16f) uniform readonly image2D source;
layout(binding = 1, rgba16f) uniform writeonly image2D target;

// Each thread keeps a column of 32 samples.
shared vec4 samples[32][64];

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    uint lane = gl_LocalInvocationIndex;
    for (int i = 0; i < 32; ++i)
        samples[i][lane] = imageLoad(source, pixel + ivec2(0, i - 16));

    vec4 sum = vec4(0.0);
    for (int i = 0; i < 32; ++i)
        sum += samples[i][lane];
    imageStore(target, pixel, sum / 32.0);
}
