#extension GL_EXT_mesh_shader : require
layout(local_size_x = 3) in;
layout(triangles, max_vertices = 3, max_primitives = 1) out;
layout(location = 0) out Corner { vec4 tint; vec2 pair[2]; } corners[];
layout(location = 3) perprimitiveEXT out Face { flat int code; vec3 normal; } faces[];
out gl_MeshPerVertexEXT { vec4 gl_Position; float gl_ClipDistance[3]; float gl_CullDistance[2]; } gl_MeshVerticesEXT[];

void main() {
  uint own = gl_LocalInvocationIndex;
  SetMeshOutputsEXT(3, 1);
  gl_MeshVerticesEXT[own].gl_Position = vec4(own);
  gl_MeshVerticesEXT[0].gl_ClipDistance[own] = LIFT;
  gl_MeshVerticesEXT[own].gl_CullDistance[1] = LIFT;
  corners[own].tint = vec4(1);
  corners[own].pair[1] = vec2(2);
  faces[0].code = 1;
  faces[0].normal = vec3(0, 0, 1);
  gl_MeshPrimitivesEXT[0].gl_PrimitiveID = 7;
  gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
}
