// The stages of a pipeline, each of which passes blocks and distances on. LIFT is added to every distance.
struct Nested { vec2 first; float second; };
#define DATA Data { vec4 tint; flat int code; noperspective vec2 pair[2]; mat2 turn; Nested nested; }
#define PLACED Placed { layout(location = 9, component = 2) vec2 high; layout(location = 8) centroid float low; }
#define VERTEX gl_PerVertex { vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[CLIPS]; float gl_CullDistance[2]; }
#define PASS_ON(to, from) to.tint = from.tint; to.code = from.code; to.pair = from.pair; to.turn = from.turn; to.nested = from.nested
