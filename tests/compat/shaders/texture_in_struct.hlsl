// Vulkan forbids what glslang makes of this, until it is legalized.
// compile: -V -D -S frag -e main -g0
Texture2D albedo;
SamplerState linear_sampler;

struct Material {
  Texture2D image;
  SamplerState filter;
};

float4 shade(Material material, float2 uv) { return material.image.Sample(material.filter, uv); }

float4 main(float2 uv : TEXCOORD0) : SV_Target {
  Material material;
  material.image = albedo;
  material.filter = linear_sampler;
  return shade(material, uv);
}
