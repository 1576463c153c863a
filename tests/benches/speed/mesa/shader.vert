// Row-major, so that a point is multiplied from the left.
uniform vec4 clip_rows[4];
uniform vec4 material_color;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 merged_tint;
layout(location = 4) in mat3x4 world_rows;
layout(location = 7) in vec4 instance_tint;

flat out vec3 color;
out vec3 world_normal;
out vec2 texture_place;

void main() {
    vec3 place = position, facing = normal, tint = merged_tint.rgb;
    if (!MERGED) {
        mat3 turn = mat3(world_rows);
        mat3 cofactors = mat3(cross(turn[1], turn[2]), cross(turn[2], turn[0]), cross(turn[0], turn[1]));
        place = vec4(position, 1.0) * world_rows;
        facing = normalize(normal * cofactors);
        tint = instance_tint.rgb;
    }
    gl_Position = vec4(place, 1.0) * mat4(clip_rows[0], clip_rows[1], clip_rows[2], clip_rows[3]);
    color = material_color.rgb * tint * (LIT_BY_VERTEX ? light(facing) : 1.0);
    world_normal = facing;
    texture_place = uv;
}
