#include "random_fields.h"

#include <string.h>

#include "workbench.h"

// Fields that must agree with each other are in one row, and each choice there has its own keys.
typedef struct {
    const char *types; // with a space either side; NULL for all that have the field
    const char *field; // NULL if the choices have their own keys
    size_t one_in;     // 1 is always in a new node, and half the time later
    const char *choices;
} Sample;

#define COLORS "'red'|'#4080c0'|[0.25,1,0.5]"
#define BOOLEANS "true|false"
#define MATRICES "[1,0,0,0,0.5,1,0,0,0,0,1,0,0,1,0,1]|[{'scale':2},{'translation':[0,0,-1]}]"
#define TEXTURES "'<image>'|{'asset':'<image>','wrap_u':'clamp'}"
#define CORNERS "'positions':[0,0,0,1,0,0,1,1,0,0,1,1,2,2,0,3,0,1]"
#define PLAIN_MESH "'normals':null,'uvs':null,'colors':null"
#define STEPS(type, field, values)                                                                 \
    "{'node':'<" type ">','field':'" field "','interpolation':'step','times':[0.5,1,2],"           \
    "'values':[" values "]}"

// clang-format off
static const Sample SAMPLES[] = {
    {NULL, "name", 20, "'one'|'other'"},
    {NULL, "meta", 30, "{'a':[1]}"},
    {NULL, "visible", 12, "true|true|false"},
    {NULL, "pickable", 10, BOOLEANS},
    {NULL, "restore", 4, "'all'|'transform'|'none'|'none'"},
    {NULL, "translation", 2, "[1,0,0]|[0,-2,0.5]|[-9,7,4]"},
    {NULL, "rotation", 4, "[0,0.6,0,0.8]|[0.5,0.5,-0.5,0.5]|{'euler':[10,20,30]}"},
    {NULL, "scale", 5, "0.5|2|[1,2,1]|[-1,1,1]|[-1,1,1]|[1,0,1]"},
    {NULL, "matrix", 12, MATRICES},
    {NULL, "label", 6, "1|2|3"},
    {NULL, "material", 4, "'<material>'"},
    {NULL, "override", 8, "true|true|false"},
    {NULL, "color", 3, COLORS},
    {NULL, "opacity", 4, "0.25|0.5|1"},
    {NULL, "roughness", 4, "0.125|0.75|1"},
    {NULL, "draw", 8, "'filled'|'lines'|'points'"},
    {NULL, "cull", 12, "'back'|'front'|'none'"},
    {NULL, "alpha_mode", 20, "'opaque'|'mask'|'blend'"},
    {NULL, "crease_angle", 20, "0|90"},
    {NULL, "texture", 20, TEXTURES},
    {NULL, "normal_texture", 40, TEXTURES},
    {NULL, "metallic_roughness_texture", 40, TEXTURES},
    {NULL, "emissive_texture", 40, TEXTURES},
    {NULL, "occlusion_texture", 40, TEXTURES},
    {NULL, "emissive", 40, COLORS},
    {NULL, "emissive_strength", 40, "2"},
    {NULL, "shading", 40, "'phong'|'unlit'"},
    {NULL, "metallic", 40, "1"},
    {NULL, "ambient", 40, COLORS},
    {NULL, "specular", 40, COLORS},
    {NULL, "shininess", 40, "8"},
    {NULL, "alpha_cutoff", 40, "0.75"},
    {NULL, "line_width", 40, "4"},
    {NULL, "point_size", 40, "7"},
    {NULL, "shape_matrix", 4, MATRICES},

    {" root ", "up", 2, "'y'|'z'"},
    {" root ", "camera", 4, "'<camera>'|'<switch>'"},
    {" switch ", "which", 2, "0|1|1|2|'all'|'all'|'none'"},
    {" lod ", "ranges", 1, "[6]|[4,12]|[3,3,9,20]|[]"},
    {" lod ", "center", 2, "[0,5,0]|[3,0,-1]"},
    {" anchor ", "url", 1, "'here'|'there'"},
    {" anchor ", "description", 2, "'near'|'far'"},
    {" inline ", NULL, 1,
     "<part>,'files':null|<part>,'files':null|<part>,'files':null|<part>,'files':null|"
     "'scene':null,'node':null,'files':{'model.glb':'<image>'}"},
    {" instances ", NULL, 1,
     "'matrices':null,'positions':[0,0,0,5,0,0],'colors':null|"
     "'matrices':null,'positions':[0,1,0,null,0,0,0,0,-8],'colors':[1,0,0,0,1,0,0.5,0.5,1]|"
     "'matrices':[0,2,0,0,-2,0,0,0,0,0,2,0,1,0,0,1,-1,0,0,0,0,1,0,0,0,0.5,1,0,0,7,0,1],"
     "'positions':null,'colors':[1,0.5,0,0,0.25,1]|"
     "'matrices':[0,0,1,0,0,1,0,0,-1,0,0,0,0,3,0,1],'positions':null,'colors':null|"
     "'matrices':null,'positions':[],'colors':null"},
    {" camera ", "fov", 2, "30|60"},
    {" camera ", "intrinsics", 2, "{'fx':9,'fy':8,'cx':7,'cy':6}|{'fx':1,'fy':2,'cx':3,'cy':4}"},
    {" light ", "global", 2, "true|false|false"},
    {" light ", "on", 5, BOOLEANS},
    {" light ", "kind", 2, "'directional'|'point'|'spot'|'ambient'"},
    {" light ", "intensity", 2, "0.5|3"},
    {" light_off ", "light", 1, "'<light>'"},
    {" fog ", "mode", 2, "'none'|'linear'|'exp'|'exp2'"},
    {" fog ", "color", 2, COLORS},
    {" fog ", "start", 3, "1|6"},
    {" fog ", "end", 3, "5|50"},
    {" fog ", "density", 3, "0.5"},

    {" box ", "size", 2, "[1,2,3]|[4,0,1]"},
    {" plane ", "size", 2, "[2,3]"},
    {" sphere cylinder cone disk ", "radius", 2, "0.5|2"},
    {" sphere cylinder cone disk ", NULL, 1, "'slices':3|'slices':5"},
    {" sphere ", NULL, 1, "'stacks':2|'stacks':3"},
    {" cylinder cone ", "caps", 2, BOOLEANS},
    {" disk ", "inner_radius", 2, "0.25|1"},
    {" mesh ", NULL, 1,
     CORNERS "," PLAIN_MESH ",'indices':null,'face_sizes':null,'face_colors':null,"
     "'face_materials':null|"
     CORNERS "," PLAIN_MESH ",'indices':[0,1,2,3,1,5,4,2,4,3],'face_sizes':[4,3,3],"
     "'face_colors':null,'face_materials':['<material>',null,'<material>']|"
     CORNERS "," PLAIN_MESH ",'indices':null,'face_sizes':null,'face_colors':[1,0,0,0,0,1],"
     "'face_materials':{'materials':['<material>',null,'<material>'],'indices':[2,0]}"},
    {" lines ", NULL, 1, CORNERS ",'indices':null|" CORNERS ",'indices':[0,4,4,5]"},
    {" lines ", "strip", 2, BOOLEANS},
    {" points ", NULL, 1,
     CORNERS ",'colors':null|'positions':[1,1,1,null,0,0],'colors':[1,0,0,0,1,0]"},
    {" text ", "text", 1, "'I'|'L'|'IT'|' '"},
    {" text ", "size", 3, "0.5|2"},
    {" text ", "depth", 3, "0|0.25"},
    {" text ", "billboard", 2, "true|true|false"},
    {" text ", "on_top", 3, BOOLEANS},

    // Each names `time`, or the real clock would move it and a seed would not repeat.
    {" animation ", NULL, 1,
     "'time':0,'tracks':[" STEPS("any", "translation", "[1,0,0],[0,2,0],[0,0,3]") ","
         STEPS("material", "opacity", "0.125,1,0.75") "]|"
     "'time':1.5,'playing':true,'tracks':[" STEPS("switch", "which", "1,'all',0") ","
         STEPS("any", "visible", "false,true,false") "]|"
     "'time':0,'playing':true,'started':1000,'loop':true,'tracks':["
         STEPS("light", "global", "false,true,false") ","
         STEPS("any", "material", "'<material>','<material>','<material>'") "]|"
     "'time':3,'playing':false,'speed':-1,'tracks':[" STEPS("fog", "start", "2,200,3") ","
         STEPS("any", "restore", "'none','all','none'") ","
         STEPS("light_off", "light", "'<light>','<light>','<light>'") "]|"
     "'time':1,'speed':2,'tracks':[" STEPS("lod", "center", "[9,0,0],[0,0,0],[0,9,0]") ","
         STEPS("any", "color", "'red','blue','lime'") "]"},
    {" sound ", "playing", 1, BOOLEANS},
    {" sound ", "asset", 2, "'<image>'"},
};
// clang-format on

static int compare_ids(const void *a, const void *b) {
    return strcmp((*(const Node *const *)a)->id, (*(const Node *const *)b)->id);
}

const Node *random_node(GRand *random, const Scene *scene, const NodeType *type) {
    bool any = !type || scene->type_counts[node_type_number(type)] == 0 || random_one_in(random, 8);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, scene->nodes);
    for (void *node; g_hash_table_iter_next(&each, NULL, &node);) {
        if (any || node_type(node) == type) {
            g_ptr_array_add(nodes, node);
        }
    }
    // So that a seed always gives the same node.
    g_ptr_array_sort(nodes, compare_ids);
    return nodes->pdata[random_below(random, nodes->len)];
}

static void write_part(GRand *random, const Scene *scene, GString *out) {
    const char *name = BENCH_SCENE_NAMES[random_below(random, BENCH_SCENES)];
    const Scene *source = library_find(scene->library, name);
    g_string_append_printf(out, "'scene':'%s','node':", name);
    random_write(random, source ? source : scene, "null|'<any>'|'<any>'|'<group>'", out);
}

void random_write(GRand *random, const Scene *scene, const char *choices, GString *out) {
    g_auto(GStrv) all = g_strsplit(choices, "|", 0);
    g_auto(GStrv) pieces = g_strsplit_set(all[random_below(random, g_strv_length(all))], "<>", 0);
    for (size_t i = 0; pieces[i]; i++) {
        if (i % 2 == 0) {
            g_string_append(out, pieces[i]);
        } else if (strcmp(pieces[i], "image") == 0) {
            DigestName image = workbench_asset();
            g_string_append(out, image.text);
        } else if (strcmp(pieces[i], "part") == 0) {
            write_part(random, scene, out);
        } else {
            g_string_append(out, random_node(random, scene, node_type_named(pieces[i]))->id);
        }
    }
}

static bool applies_to(const Sample *sample, const NodeType *type) {
    if (sample->types) {
        g_autofree char *word = g_strconcat(" ", type->name, " ", NULL);
        return strstr(sample->types, word) != NULL;
    }
    for (size_t index = 0; index < NODE_OWN; index++) {
        if (strcmp(COMMON_FIELDS[index].name, sample->field) == 0) {
            return node_type_field(type, index) != NULL;
        }
    }
    g_error("there is no common field %s", sample->field);
}

void random_fields(GRand *random, const Scene *scene, const NodeType *type, bool is_new,
                   GString *out) {
    const char *separator = "";
    g_string_append_c(out, '{');
    for (const Sample *sample = SAMPLES; sample < SAMPLES + G_N_ELEMENTS(SAMPLES); sample++) {
        // A change of few fields is the harder one for a Flat to follow.
        size_t one_in = sample->one_in * (is_new ? 1 : sample->types ? 2 : 3);
        if (!random_one_in(random, one_in) || !applies_to(sample, type)) {
            continue;
        }
        g_string_append(out, separator);
        separator = ",";
        if (sample->field) {
            g_string_append_printf(out, "'%s':", sample->field);
        }
        bool unset = sample->field && !is_new && random_one_in(random, 4);
        random_write(random, scene, unset ? "null" : sample->choices, out);
    }
    g_string_append_c(out, '}');
}
