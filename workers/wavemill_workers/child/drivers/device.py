"""A Vulkan driver's device, and what it can do. The library is called directly, so no layer comes between."""

import ctypes
import re
from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from wavemill_workers.child.drivers import registry
from wavemill_workers.child.drivers.errors import DriverError
from wavemill_workers.child.drivers.registry import vk
from wavemill_workers.child.drivers.structs import Fields, Packer, address, layout, link, text

_LOADER_INTERFACE = 5
_API_VERSION = 1 << 22 | 4 << 12
_OWN_LIBRARIES = ("libdrm.so.2*", "libdrm_amdgpu.so.1*")
# These need a window system, or may not be enabled together with their successors.
_UNWANTED = re.compile("swapchain|present|display|hdr_metadata|AMD_negative_viewport|EXT_buffer_device_address")
_COSTLY = re.compile("robust|image2DViewOf3D|sampler2DViewOf3D|primitivesGeneratedQuery|meshShaderQueries")
_PROPERTIES = (
    "VkPhysicalDeviceVulkan11Properties",
    "VkPhysicalDeviceVulkan12Properties",
    "VkPhysicalDeviceSubgroupSizeControlProperties",
    "VkPhysicalDeviceShaderCorePropertiesAMD",
)
_RESULTS = {
    -1: "it ran out of memory",
    -2: "it ran out of the device's memory",
    -3: "it could not be initialised",
    -7: "it lacks an extension",
    -8: "it lacks a feature",
    -13: "it gives no reason",
}


class Functions:
    """Those of an instance or a device. Each takes handles, addresses and numbers."""

    def __init__(self, find: Callable[[int, bytes], int | None], owner: int = 0) -> None:
        self.owner = owner
        self._find = find
        self._found: dict[str, Callable[..., int]] = {}

    def call(self, name: str, *arguments: int) -> int:
        if name not in self._found:
            if not (place := self._find(self.owner, name.encode())):
                raise DriverError(f"the driver lacks {name}")
            self._found[name] = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * len(arguments))(place)
        return self._found[name](*arguments)

    def create(self, name: str, *arguments: int) -> int:
        handle = array("Q", [0])
        if result := self.call(name, *arguments, 0, address(handle)):
            raise DriverError(f"the driver failed in {name} with result {result}: {_RESULTS.get(result, 'see Vulkan')}")
        return handle[0]

    def items(self, name: str, empty: bytes, *arguments: int) -> "array[int]":
        """A list that the driver first counts, and then fills."""
        count = array("I", [0])
        self.call(name, *arguments, address(count), 0)
        items = array("B", empty * count[0])
        self.call(name, *arguments, address(count), address(items))
        return items[: count[0] * len(empty)]

    def structs(self, name: str, kind: str, *arguments: int) -> Iterator[tuple[Any, ...]]:
        return layout(kind).format.iter_unpack(self.items(name, layout(kind).empty, *arguments))


_Finder = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p)


def load(library: str) -> Functions:
    try:
        # Once these are loaded, the driver takes them in place of the system's, which may be too old for it.
        for pattern in _OWN_LIBRARIES if "/" in library else ():
            for path in sorted(Path(library).parent.glob(pattern))[:1]:
                ctypes.CDLL(str(path))
        driver = ctypes.CDLL(library)
        driver.vk_icdNegotiateLoaderICDInterfaceVersion(ctypes.byref(ctypes.c_uint32(_LOADER_INTERFACE)))
        return Functions(_Finder(("vk_icdGetInstanceProcAddr", driver)))
    except (OSError, AttributeError) as error:
        raise DriverError(f"the driver cannot be loaded: {error}") from error


class Device:
    """The driver's first one."""

    def __init__(self, driver: Functions) -> None:
        packer = Packer()
        request = packer.pointer("VkInstanceCreateInfo", {"applicationInfo": {"apiVersion": _API_VERSION}})
        self._instance = instance = Functions(driver._find, driver.create("vkCreateInstance", request))
        if not (found := instance.items("vkEnumeratePhysicalDevices", bytes(8), instance.owner)):
            raise DriverError("the driver finds no device")
        self._handle = array("Q", found.tobytes())[0]
        extensions = instance.structs("vkEnumerateDeviceExtensionProperties", "VkExtensionProperties", self._handle, 0)
        self.extensions = {text(name) for name, _ in extensions}
        first, *others = self._query("Properties", _PROPERTIES).values()
        self.properties = layout("VkPhysicalDeviceProperties").read(first["properties"])
        for more in (layout("VkPhysicalDeviceLimits").read(self.properties["limits"]), *others):
            self.properties |= more
        self.features = self._features()
        self.unlisted: set[str] = set()
        """SPIR-V capabilities and extensions that it takes without saying so."""
        self._costly = {name for names in self.features.values() for name in names if _COSTLY.match(name)}
        self._opened: dict[frozenset[str], Functions] = {}

    def _query(self, subject: str, extensions: Iterable[str]) -> dict[str, Fields]:
        """A driver leaves alone the structs that it does not know."""
        chain = {name: array("B", layout(name).empty) for name in (f"VkPhysicalDevice{subject}2", *extensions)}
        following = 0
        for memory in reversed(chain.values()):
            memory[8:16] = array("B", array("Q", [following]).tobytes())
            following = address(memory)
        self._instance.call(f"vkGetPhysicalDevice{subject}2", self._handle, following)
        return {name: layout(name).read(memory) for name, memory in chain.items()}

    def _features(self) -> dict[str, set[str]]:
        """The names of those that it has, by struct."""
        found = self._query("Features", registry.extensions_of("VkPhysicalDeviceFeatures2"))
        basic = found.pop("VkPhysicalDeviceFeatures2")["features"]
        found["VkPhysicalDeviceFeatures"] = layout("VkPhysicalDeviceFeatures").read(basic)
        return {kind: {name for name in fields if fields[name]} - {"sType", "next"} for kind, fields in found.items()}

    def open(self, wanted: frozenset[str]) -> Functions:
        """With all that it has, but of the features that add code to shaders only those named."""
        wanted &= self._costly
        if wanted not in self._opened:
            enabled = {kind: dict.fromkeys(names - (self._costly - wanted), 1) for kind, names in self.features.items()}
            basic = enabled.pop("VkPhysicalDeviceFeatures")
            # A feature may be named only once, so a version's struct displaces those of the extensions it took in.
            core = {kind: names for kind, names in enabled.items() if kind.startswith("VkPhysicalDeviceVulkan1")}
            in_core = {name for names in core.values() for name in names}
            chain = core | {kind: names for kind, names in enabled.items() if names.keys() - in_core}
            packer = Packer()
            request = {
                "next": [link(kind, **names) for kind, names in chain.items() if names],
                "queueCreateInfos": [{"queuePriorities": [1.0]}],
                "enabledExtensionNames": sorted(name for name in self.extensions if not _UNWANTED.search(name)),
                "enabledFeatures": basic,
            }
            handle = self._instance.create(
                "vkCreateDevice", self._handle, packer.pointer("VkDeviceCreateInfo", request)
            )
            finder = self._instance._find(self._instance.owner, b"vkGetDeviceProcAddr")
            self._opened[wanted] = Functions(_Finder(finder or 0), handle)
        return self._opened[wanted]

    @cached_property
    def matrices(self) -> list[Fields]:
        """The kinds of cooperative multiplication that it has."""
        kind, function = "VkCooperativeMatrixPropertiesKHR", "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"
        found = self._instance.structs(function, kind, self._handle)
        return [dict(zip(layout(kind).members, values, strict=True)) for values in found]

    @property
    def has_flexible_matrices(self) -> bool:
        return any("cooperativeMatrixFlexibleDimensions" in names for names in self.features.values())

    def has_version(self, major: int, minor: int) -> bool:
        return bool(self.properties["apiVersion"] >= major << 22 | minor << 12)

    def takes(self, name: str) -> bool:
        """Whether modules may declare this SPIR-V capability or extension."""
        return name in self.unlisted or any(map(self._has, registry.ways_to_enable(name)))

    def _has(self, way: dict[str, str]) -> bool:
        if "version" in way:
            return self.has_version(*map(int, way["version"].split("_")[-2:]))
        if "extension" in way:
            return way["extension"] in self.extensions
        if "feature" in way:  # The registry may call a struct by the name that it had in a vendor's extension.
            kind = re.sub("(KHR|EXT)$", "", way["struct"])
            return any(way["feature"] in self.features.get(kind + end, ()) for end in ("", "KHR", "EXT"))
        return bool(self.properties.get(way["member"], 0) & vk(way["value"][3:]))
