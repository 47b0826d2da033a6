"""VTK's side of the data set benchmark, in process.

One window draws the colour. Another, never antialiased, draws each part unlit in the colour of its
id, and gives the depth too. vtkHardwareSelector takes as long for the ids alone.
"""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkPolyData
from vtkmodules.vtkIOImport import vtkGLTFImporter
from vtkmodules.vtkRenderingCore import (
    vtkActor,
    vtkCamera,
    vtkLight,
    vtkPolyDataMapper,
    vtkRenderer,
)
from vtkmodules.vtkRenderingOpenGL2 import vtkEGLRenderWindow

from dataset_side import Arrays, Json, read_stage, serve

BACK_BUFFER = 0


class Window:
    def __init__(self, stage: Json, samples: int, camera: vtkCamera) -> None:
        self.size = (stage["height"], stage["width"])
        self.corners = (0, 0, stage["width"] - 1, stage["height"] - 1)
        self.renderer = vtkRenderer()
        self.renderer.SetActiveCamera(camera)
        self.window = vtkEGLRenderWindow()
        self.window.SetSize(stage["width"], stage["height"])
        self.window.SetMultiSamples(samples if samples > 1 else 0)
        self.window.SetOffScreenRendering(True)
        self.window.SwapBuffersOff()
        self.window.AddRenderer(self.renderer)

    # Both read straight into NumPy's memory, and turn the rows over without a copy.

    def draw(self) -> NDArray[np.uint8]:
        self.window.Render()
        pixels = np.empty((*self.size, 4), np.uint8)
        into = numpy_to_vtk(pixels.reshape(-1, 4))
        self.window.GetRGBACharPixelData(*self.corners, BACK_BUFFER, into)
        return pixels[::-1]

    def read_z(self) -> NDArray[np.float32]:
        z = np.empty(self.size, np.float32)
        self.window.GetZbufferData(*self.corners, numpy_to_vtk(z.ravel()))
        return z[::-1]


def color_window(stage: Json, samples: int, camera: vtkCamera) -> Window:
    result = Window(stage, samples, camera)
    importer = vtkGLTFImporter()
    importer.SetFileName(stage["model"])
    importer.SetRenderWindow(result.window)
    importer.Update()
    for actor in result.renderer.GetActors():
        actor.GetProperty().SetMetallic(stage["metallic"])
        actor.GetMapper().Update()
        actor.GetMapper().StaticOn()
    for each in stage["lights"]:
        light = vtkLight()
        light.SetPosition(each["toward"])
        # VTK's PBR divides by pi, where Diorama's unit of intensity leaves that out.
        light.SetIntensity(each["intensity"] * np.pi)
        result.renderer.AddLight(light)
    result.renderer.SetBackground(stage["background"])
    # Plain blending is quicker than the default for see-through parts, which needs no order.
    result.renderer.UseOITOff()
    return result


def id_window(stage: Json, colored: Window) -> Window:
    result = Window(stage, 1, colored.renderer.GetActiveCamera())
    result.renderer.SetBackgroundAlpha(0)
    for number, part in enumerate(colored.renderer.GetActors(), 1):
        bare = vtkPolyData()
        bare.CopyStructure(part.GetMapper().GetInput())
        mapper = vtkPolyDataMapper()
        mapper.SetInputData(bare)
        mapper.StaticOn()
        actor = vtkActor()
        actor.SetMapper(mapper)
        actor.SetUserMatrix(part.GetMatrix())
        actor.GetProperty().LightingOff()
        actor.GetProperty().SetBackfaceCulling(part.GetProperty().GetBackfaceCulling())
        actor.GetProperty().SetColor([byte / 255 for byte in number.to_bytes(3, "little")])
        result.renderer.AddActor(actor)
    return result


def main() -> None:
    stage = read_stage()
    camera = vtkCamera()
    camera.SetViewAngle(stage["fov"])
    colored = {samples: color_window(stage, samples, camera) for samples in stage["samples"]}
    ids = id_window(stage, colored[1])
    near, far = stage["near"], stage["far"]
    camera.SetClippingRange(near, far)

    def draw(turn: Json) -> Iterator[Arrays]:
        for each in turn["cameras"]:
            camera.SetPosition(each["position"])
            camera.SetFocalPoint(each["target"])
            color = colored[turn["samples"]].draw()
            id = ids.draw().view(np.uint32)[..., 0] & 0xFFFFFF
            depth = near * far / (far - ids.read_z() * (far - near))
            depth[id == 0] = np.inf
            yield Arrays(color, depth, id)

    ids.draw()
    renderer = re.findall("OpenGL renderer string: *(.*)", ids.window.ReportCapabilities())[0]
    serve({"renderer": renderer}, draw)


main()
