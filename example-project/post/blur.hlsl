#include "kernel.hlsli"

Texture2D<float4> Source : register(t0);
RWTexture2D<float4> Blurred : register(u1);

#ifdef VERTICAL
static const int2 Step = int2(0, 1);
#else
static const int2 Step = int2(1, 0);
#endif

[numthreads(8, 8, 1)]
void Blur(uint2 pixel : SV_DispatchThreadID) {
    float4 sum = 0;
    [unroll] for (int offset = -RADIUS; offset <= RADIUS; ++offset) {
        sum += Weight(offset) * Source.Load(int3(int2(pixel) + offset * Step, 0));
    }
    Blurred[pixel] = sum;
}
