// What the models of Debian's assimp-testmodels hold: triangles, then the least and the greatest
// corner of their bounds, in the file's own unit and with Y up.
//
// Those of 3DS are summed from the files' vertex and face chunks, and the 3MF box is read off its XML.
// The rest are from the loaders of three.js 0.188, but for these:
// - It cannot read cube_emptyTags, cube_tristrips, testmixed or box.fbx, which are plain cubes, nor
//   malformed2, which is a cube with one face of no corners.
// - It was given teapots and earthCylindrical with points for their decimal commas, and
//   teapot_instancenodes with an empty node beside the instance, whose transform it otherwise drops.
// - It misreads issue623, whose bounds are those of its first three columns.
// - RotatingCube stores its vertices at a later frame, and three.js poses animation_with_skeleton's
//   skin, so those have no bounds here.
export const FIGURES = {
  "3DS/CameraRollAnim.3ds": [12, -24.7863, 0, -23.0769, 45.8689, 38.7464, 24.7863],
  "3DS/CameraRollAnimWithChildObject.3ds": [24, -54.8899, 0, -23.0769, 45.8689, 38.7464, 97.4171],
  "3DS/RotatingCube.3DS": [12],
  "3DS/TargetCameraAnim.3ds": [12, -24.7863, 0, -23.0769, 45.8689, 38.7464, 24.7863],
  "3DS/cube_with_diffuse_texture.3DS": [12, -50, -30.5402, -82.6177, 8e-06, 19.4598, -32.6177],
  "3DS/cube_with_specular_texture.3DS": [12, -50, -30.5402, -82.6177, 8e-06, 19.4598, -32.6177],
  "3DS/cubes_with_alpha.3DS": [60, -856.311, -268.159, -1227.14, 98.8105, 248.438, 55.1009],
  "3DS/fels.3ds": [768, -2.22191, -2.56474, -0.121266, 1.28289, 2.11686, 3.08428],
  "3DS/test1.3ds": [108, -10.3432, -10.1551, -10.2303, 9.85085, 10.2476, 0.194162],
  "3MF/box.3mf": [12, 0, 0, -20, 10, 30, 0],
  "Collada/COLLADA.dae": [6722, -400, 0, -200, 400, 108.098, 200],
  "Collada/COLLADA_triangulate.dae": [6722, -400, 0, -200, 400, 108.098, 200],
  "Collada/Cinema4D.dae": [1296, -100, -100, -100, 314.019, 100, 310.63],
  "Collada/ConcavePolygon.dae": [64, -1.146, 1.6575, 1.6055, -1.146, 3.1425, 3.0905],
  "Collada/anims_with_full_rotations_between_keys.DAE": [768, -0.315605, 0, -119.685, 0.685947, 1, 0.5],
  "Collada/box_nested_animation.dae": [12, -2, 0, -2, 0, 2, 0],
  "Collada/cameras.dae": [0],
  "Collada/cube_UTF16LE.dae": [12, -50, -50, -50, 50, 50, 50],
  "Collada/cube_UTF8BOM.dae": [12, -50, -50, -50, 50, 50, 50],
  "Collada/cube_emptyTags.dae": [12, -50, -50, -50, 50, 50, 50],
  "Collada/cube_triangulate.dae": [12, -50, -50, -50, 50, 50, 50],
  "Collada/cube_tristrips.dae": [12, -50, -50, -50, 50, 50, 50],
  "Collada/cube_with_2UVs.DAE": [12, -1, 0, -1, 1, 2, 1],
  "Collada/cube_xmlspecialchars.dae": [12, -50, -50, -50, 50, 50, 50],
  "Collada/duck.dae": [4212, -69.2985, 9.92937, -61.3282, 96.1799, 163.97, 53.9252],
  "Collada/duck_triangulate.dae": [4212, -69.2985, 9.92937, -61.3282, 96.1799, 163.97, 53.9252],
  "Collada/earthCylindrical.DAE": [1920, -42.2755, -34.6932, -35.74, 33.1835, 34.6932, 49.5714],
  "Collada/kwxport_test_vcolors.dae": [12, -19.685, -19.685, -19.685, 19.685, 19.6851, 19.685],
  "Collada/library_animation_clips.dae": [52, -1, -1, -2.92897, 1, 7, 1],
  "Collada/lights.dae": [0],
  "Collada/regr01.dae": [172, -0.510004, -2e-06, 0, 0.780003, 1.62002, 0.419984],
  "Collada/sphere.dae": [760, -1, -1, -1, 1, 1, 1],
  "Collada/sphere_triangulate.dae": [760, -1, -1, -1, 1, 1, 1],
  "Collada/teapot_instancenodes.DAE": [2048, -189.906, 0, -48.6968, 70.8212, 68.5684, 40.9549],
  "Collada/teapots.DAE": [2976, -45.5227, 0, -57.9635, 55.1274, 49.322, 70.5666],
  "FBX/animation_with_skeleton.fbx": [2112],
  "FBX/box.fbx": [12],
  "FBX/boxWithCompressedCTypeArray.FBX": [12, -0.5, -0.5, -0.5, 0.5, 0.5, 0.5],
  "FBX/boxWithUncompressedCTypeArray.FBX": [12, -0.5, -0.5, -0.5, 0.5, 0.5, 0.5],
  "FBX/box_orphant_embedded_texture.fbx": [12, -0.5, 0, -0.499998, 0.5, 1, 0.500002],
  "FBX/close_to_identity_transforms.fbx": [420, -0.082137, -0.061239, -0.060438, 0.143622, 0.159812, 0.165368],
  "FBX/cubes_nonames.fbx": [420, -6.06712, -14.515, -6.04376, 14.8656, 5.99829, 26.7273],
  "FBX/cubes_with_mirroring_and_pivot.fbx": [420, -0.060671, -0.14515, -0.060438, 0.148656, 0.159812, 0.267273],
  "FBX/cubes_with_names.fbx": [420, -6.06712, -14.515, -6.04376, 14.8656, 5.99829, 26.7273],
  "FBX/cubes_with_outofrange_float.fbx": [420, -6.06712, -14.515, -6.04376, 14.8656, 5.99829, 26.7273],
  "FBX/embedded_ascii/box.FBX": [12, -0.599886, 0, -0.6, 0.600114, 1.2, 0.6],
  "FBX/embedded_ascii/box_embedded_texture_fragmented.fbx": [12, -0.5, 0, -0.499998, 0.5, 1, 0.500002],
  "FBX/global_settings.fbx": [1352, -4.06973, -4.38987, -3.88946, 7.3434, 7.02326, 7.52367],
  "FBX/huesitos.fbx": [120, -105.841, 0.349098, -528.865, 429.931, 544.186, -207.33],
  "FBX/maxPbrMaterial_metalRough.fbx": [12, -8.34069, 0, -11.6535, 9.48201, 16.7876, 10.3109],
  "FBX/maxPbrMaterial_specGloss.fbx": [12, -8.34069, 0, -11.6535, 9.48201, 16.7876, 10.3109],
  "FBX/phong_cube.fbx": [12, -0.5, -0.5, -0.5, 0.5, 0.5, 0.5],
  "FBX/spider.fbx": [1368, -9265.52, -4223.38, -10669.1, 5793.62, 3750.4, 8669.12],
  "OBJ/WusonOBJ.obj": [3732, -0.459976, -0.000566, -1.62224, 0.459976, 1.51525, 1.62224],
  "OBJ/box.obj": [12, -0.5, -0.5, -0.5, 0.5, 0.5, 0.5],
  "OBJ/box_UTF16BE.obj": [12, -0.5, -0.5, -0.5, 0.5, 0.5, 0.5],
  "OBJ/box_longline.obj": [944, -0.5, -0.5, -0.5, 0.5, 0.5, 0.5],
  "OBJ/box_mat_with_spaces.obj": [12, -0.5, -0.5, -0.5, 0.5, 0.5, 0.5],
  "OBJ/box_without_lineending.obj": [12, -0.5, -0.5, -0.5, 0.5, 0.5, 0.5],
  "OBJ/concave_polygon.obj": [64, -1.146, 1.6575, 1.6055, -1.146, 3.1425, 3.0905],
  "OBJ/cube_mtllib_after_g.obj": [12, 0, 0, 0, 1, 1, 1],
  "OBJ/cube_usemtl.obj": [12, 0, 0, 0, 1, 1, 1],
  "OBJ/cube_with_vertexcolors.obj": [12, 0, 0, 0, 1, 1, 1],
  "OBJ/cube_with_vertexcolors_uni.obj": [12, 0, 0, 0, 1, 1, 1],
  "OBJ/empty_mat.obj": [256, -1, -1, -1, 1, 2.80246, 1],
  "OBJ/multiple_spaces.obj": [1, 1, 1, 1, 3, 3, 3],
  "OBJ/point_cloud.obj": [0, -0.275607, -0.965401, 2.54153, -0.207717, -0.953997, 2.55411],
  "OBJ/regr01.obj": [2710, -194.2, -204.512, 0, 1442.09, 967.615, 337.509],
  "OBJ/regr_3429812.obj": [4, 0.041855, 0.961535, 0.093913, 0.049876, 0.964456, 0.098053],
  "OBJ/space_in_material_name.obj": [64, -1.146, 1.6575, 1.6055, -1.146, 3.1425, 3.0905],
  "OBJ/spider.obj": [1368, -92.6552, -42.2338, -106.691, 57.9362, 37.504, 86.6912],
  "OBJ/testline.obj": [0, -0.5, -0.5, -0.5, 0.5, 0.5, 0.5],
  "OBJ/testmixed.obj": [12, -0.5, -0.5, -0.5, 0.5, 0.5, 0.5],
  "OBJ/testpoints.obj": [0, -0.5, -0.5, -0.5, 0.5, 0.5, 0.5],
  "PLY/Wuson.ply": [3732, -0.459976, -0.000566, -1.62224, 0.459976, 1.51525, 1.62224],
  "PLY/cube.ply": [12, 0, 0, 0, 1, 1, 1],
  "PLY/cube_binary.ply": [12, 0, 0, 0, 1, 1, 1],
  "PLY/cube_uv.ply": [12, -1, -1, -1, 1, 1, 1],
  "PLY/float-color.ply": [1, 0, 0, 0, 200, 200, 0],
  "PLY/issue623.ply": [0, 4.18811, -2.32127, -0.927566, 7.9418, 1.43241, 2.82612],
  "PLY/points.ply": [0, 0, 0, 0, 0, 1, 1],
  "STL/3DSMaxExport.STL": [2000, -27.37, -2.42812, 9.69857, 29.6645, 45.9131, 62.3426],
  "STL/Spider_ascii.stl": [1368, -3.1149, -4, -1.64933, 3.1149, 4, 1.64933],
  "STL/Spider_binary.stl": [1368, -3.1149, -4, -1.64933, 3.1149, 4, 1.64933],
  "STL/Wuson.stl": [3732, -0.459976, -0.000566, -1.62224, 0.459976, 1.51525, 1.62224],
  "STL/sphereWithHole.stl": [285, 0, 0, 0, 3, 3, 3],
  "STL/triangle.stl": [1, -1, -1, 0, 1, 1, 0],
  "STL/triangle_with_empty_solid.stl": [1, -1, -1, 0, 1, 1, 0],
  "STL/triangle_with_two_solids.stl": [2, -1, -1, 0, 3, 3, 0],
  "invalid/malformed2.obj": [10],
};

export const FAULTS = {
  "FBX/transparentTest.fbx": /saved as text/, // it has spaces for zero bytes
  "OBJ/number_formats.obj": /line 11: .*3\.1\+e2/,
  "PLY/pond.0.ply": /vertex 70049 of 70051: .*cut short/, // its body lacks 69 bytes
  "invalid/empty.3ds": /empty/,
  "invalid/empty.obj": /empty/,
  "invalid/empty.ply": /empty/,
  "invalid/malformed.obj": /line 28: '0' is not the index/,
};

// How the package differs from version 5.4 on, as in Debian 13. Counts are from the files' own text.
export const LATER = {
  figures: {
    "OBJ/only_a_part_of_vertexcolors.obj": [3, 0, 0, 0, 1, 1, 1],
    "PLY/cube_binary_header_with_RN_newline.ply": [12],
    "PLY/pond.0.ply": [0], // it is whole again
    "invalid/box_nested_animation_4286.dae": [12], // only an array's count is wrong
  },
  faults: { "invalid/crash-30d6d0f7c529b3b66b4131700b7a4580cd7082df.ply": /'end_header' is missing/ },
};
