uniform sampler2D picture;

flat in vec3 color;
in vec3 world_normal;
in vec2 texture_place;

out vec4 pixel;

void main() {
    pixel = vec4(color, 1.0);
    if (TEXTURED) {
        pixel *= texture(picture, texture_place);
    }
    if (!LIT_BY_VERTEX) {
        pixel.rgb *= light(normalize(DOUBLE_SIDED && !gl_FrontFacing ? -world_normal : world_normal));
    }
}
