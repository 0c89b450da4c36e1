#!/usr/bin/env python3
"""Paints the PNG files beside this script. Needs only Python's standard library."""

import math
import random
import struct
import zlib
from pathlib import Path


def clamp(value):
    return max(0.0, min(1.0, value))


def smoothstep(low, high, value):
    t = clamp((value - low) / (high - low))
    return t * t * (3 - 2 * t)


def mix(a, b, t):
    return tuple(p + (q - p) * t for p, q in zip(a, b))


def scaled(colour, brightness):
    return tuple(channel * brightness for channel in colour)


def paint(name, size, shader, samples=1):
    """Saves shader(x, y) -> (r, g, b, a), with x and y from -1 to 1 and y up."""
    offsets = [(k + 0.5) / samples for k in range(samples)]
    rows = bytearray()
    for row in range(size):
        rows.append(0)
        for column in range(size):
            colours = [
                shader(2 * (column + dx) / size - 1, 1 - 2 * (row + dy) / size)
                for dx in offsets
                for dy in offsets
            ]
            rows.extend(round(255 * clamp(sum(c) / len(c))) for c in zip(*colours))

    def chunk(kind, data):
        checksum = struct.pack(">I", zlib.crc32(kind + data))
        return struct.pack(">I", len(data)) + kind + data + checksum

    Path(__file__).with_name(name).write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", size, size, 8, 6, 0, 0, 0))
        + chunk(b"IDAT", zlib.compress(rows, 9))
        + chunk(b"IEND", b"")
    )


RANDOM = random.Random(11)
LATTICE = [[RANDOM.random() for _ in range(64)] for _ in range(64)]


def noise(x, y, octaves):
    """Fractal value noise, about 0.5 on average."""
    total, weight = 0.5, 0.5
    for _ in range(octaves):
        i, j = math.floor(x), math.floor(y)
        u, v = smoothstep(0, 1, x - i), smoothstep(0, 1, y - j)
        low, high = LATTICE[j % 64], LATTICE[(j + 1) % 64]
        below = low[i % 64] * (1 - u) + low[(i + 1) % 64] * u
        above = high[i % 64] * (1 - u) + high[(i + 1) % 64] * u
        total += weight * (below * (1 - v) + above * v - 0.5)
        x, y, weight = 1.6 * x - 1.2 * y + 7, 1.2 * x + 1.6 * y + 3, weight * 0.55
    return total


def scatter_craters():
    """Craters on the near side of a unit sphere, largest first, hardly overlapping."""
    craters = []
    for radius in [0.24, 0.19, 0.17, 0.15] + [0.11] * 7 + [0.07] * 16 + [0.04] * 40:
        while True:
            x, y, z = (RANDOM.gauss(0, 1) for _ in range(3))
            centre = scaled((x, y, abs(z)), 1 / math.hypot(x, y, z))
            if all(math.dist(centre, c) > radius + r for c, r in craters):
                craters.append((centre, radius * RANDOM.uniform(0.8, 1.1)))
                break
    return craters


CRATERS = scatter_craters()
SUN = (-0.60, 0.52, 0.61)


def moon(x, y):
    edge = math.hypot(x, y)
    point = (x, y, math.sqrt(max(0.0, 1 - edge * edge)))
    normal = list(point)
    albedo = 0.66 + 0.3 * smoothstep(0.38, 0.58, noise(2 * x + 9, 2 * y + 4, 4))
    albedo += 0.22 * (noise(18 * x, 18 * y, 3) - 0.5)
    for centre, radius in CRATERS:
        reach = math.dist(point, centre) / radius
        if 0 < reach < 1.5:
            # The ground climbs from the floor to the rim, then falls away outside it.
            slope = 0.8 * smoothstep(0.45, 0.9, reach) - 1.1 * smoothstep(0.9, 1.05, reach)
            slope *= 1 - smoothstep(1.05, 1.5, reach)
            for axis in range(3):
                normal[axis] -= slope * (point[axis] - centre[axis]) / (reach * radius)
            albedo *= 0.84 + 0.16 * smoothstep(0.7, 1.0, reach)
    light = clamp(sum(n * s for n, s in zip(normal, SUN)) / math.hypot(*normal))
    colour = mix((0.13, 0.15, 0.24), (1.0, 0.97, 0.91), light**0.85)
    return (*scaled(colour, albedo), 1 - smoothstep(0.992, 1.0, edge))


def inside(polygon, x, y):
    crossings = 0
    for (ax, ay), (bx, by) in zip(polygon, polygon[1:] + polygon[:1]):
        if (ay > y) != (by > y) and x < ax + (y - ay) * (bx - ax) / (by - ay):
            crossings += 1
    return crossings % 2 == 1


WING = [(0.25, 0.15), (-0.42, 0.76), (-0.66, 0.74), (-0.48, 0.36), (-0.58, 0.15)]
POD = [(0.02, 0.70), (-0.2, 0.765), (-0.62, 0.765), (-0.62, 0.635), (-0.2, 0.635)]
NOZZLE = [(-0.6, 0), (-0.6, 0.13), (-0.84, 0.19), (-0.84, 0)]
ORANGE = (1.0, 0.45, 0.2)


def ship(x, y):
    """Points along +x and fills the unit circle. Mirrored about its spine."""
    side = abs(y)
    canopy = math.hypot((x - 0.3) / 0.29, y / 0.125)
    if canopy < 1:
        glint = 1 - smoothstep(0, 0.7, math.hypot((x - 0.38) / 0.29, (y - 0.04) / 0.11))
        glass = mix((0.05, 0.42, 0.72), (0.8, 0.98, 1.0), glint)
        return (*(glass if canopy < 0.84 else (0.08, 0.12, 0.2)), 1)
    half_width = 0.27 * (1 - clamp((x + 0.15) / 1.14) ** 2.2) - 0.12 * clamp(-x - 0.25)
    if -0.68 < x and side < half_width:
        striped = x > 0.74 or (x < -0.08 and side < 0.045)
        seam = abs(x + 0.42) < 0.012 or abs(x + 0.08) < 0.012
        roundness = 0.55 + 0.45 * math.sqrt(1 - (side / half_width) ** 2)
        colour = ORANGE if striped else (0.94, 0.96, 1.0)
        return (*scaled(colour, roundness * (0.65 if seam else 1)), 1)
    if inside(POD, x, side):
        return (*scaled(ORANGE, 1 - 5 * abs(side - 0.7)), 1)
    if inside(WING, x, side):
        from_leading_edge = 0.25 - (side - 0.15) * 1.1 - x
        colour = (0.85, 0.9, 0.98) if from_leading_edge < 0.11 else (0.24, 0.47, 0.78)
        return (*scaled(colour, 0.6 + 0.4 * smoothstep(0.2, 0.45, side)), 1)
    if inside(NOZZLE, x, side):
        return (*scaled((0.5, 0.53, 0.6), 1 - 2.5 * side), 1)
    return (0.2, 0.26, 0.38, 0)


def flame(x, y):
    """Leaves the nozzle at the right edge."""
    along = (1 - x) / 2
    width = 0.95 * (1 - along) ** 0.8 * (0.6 + 0.4 * smoothstep(0, 0.2, along))
    heat = clamp(1 - abs(y) / width) * (1 - along) ** 0.6
    colour = mix((1.0, 0.3, 0.08), (1.0, 0.8, 0.3), smoothstep(0.15, 0.5, heat))
    return (*mix(colour, (0.9, 0.97, 1.0), smoothstep(0.55, 0.85, heat)), smoothstep(0, 0.4, heat))


def glow(x, y):
    return (1, 1, 1, (1 - smoothstep(0, 1, math.hypot(x, y))) ** 2)


def nebula(x, y):
    band = math.exp(-2.5 * (y - 0.45 * x) ** 2)
    density = band * smoothstep(0.3, 0.85, noise(2.5 * x + 20, 2.5 * y + 31, 6))
    hue = smoothstep(0.35, 0.65, noise(1.4 * x + 3, 1.4 * y + 50, 2))
    gas = mix((0.06, 0.19, 0.32), (0.22, 0.1, 0.33), hue)
    return (*mix((0.018, 0.026, 0.062), gas, density), 1)


def rock(seed, tint):
    """A lumpy, pitted boulder that nearly fills the unit circle. Lit from above, so it may spin."""
    chance = random.Random(seed)
    pits = [
        (chance.uniform(-0.7, 0.7), chance.uniform(-0.7, 0.7), chance.uniform(0.1, 0.27))
        for _ in range(9)
    ]
    # Flat faces, each as a direction and a distance from the centre.
    faces = [
        (math.tau * (k + chance.uniform(-0.3, 0.3)) / 10, chance.uniform(0.86, 0.97))
        for k in range(10)
    ]

    def reach(x, y):
        cut = max((x * math.cos(turn) + y * math.sin(turn)) / far for turn, far in faces)
        return max(cut + 0.08 * (noise(4 * x + seed, 4 * y, 2) - 0.5), math.hypot(x, y) / 0.99)

    def height(x, y):
        ground = math.sqrt(max(0.0, 1.05 - reach(x, y) ** 2))
        ground += 0.26 * noise(3 * x + 5 * seed, 3 * y, 4)
        for px, py, radius in pits:
            ground -= 0.3 * radius * (1 - smoothstep(0.4, 1, math.hypot(x - px, y - py) / radius))
        return ground

    def shader(x, y):
        here, step = height(x, y), 0.01
        normal = ((here - height(x + step, y)) / step, (here - height(x, y + step)) / step, 1)
        light = clamp(sum(n * s for n, s in zip(normal, (-0.42, 0.36, 0.83))) / math.hypot(*normal))
        colour = mix((0.15, 0.15, 0.22), tint, light**1.5)
        grain = 0.75 + 0.5 * noise(9 * x, 9 * y + seed, 3)
        return (*scaled(colour, grain), 1 - smoothstep(0.975, 1.0, reach(x, y)))

    return shader


def cliff(x, y):
    """A face of layered, cracked rock. The layers run along y, and the light comes from -x."""

    def ground(x, y):
        depth = 5.5 * x + 2.2 * noise(1.3 * x + 11, 1.6 * y + 5, 3)
        layer = math.floor(depth)
        ledge = smoothstep(0, 0.3, depth - layer) * (1 - smoothstep(0.86, 1, depth - layer))
        # Each layer breaks into blocks of its own length.
        along = 2.6 * y + 9 * LATTICE[layer % 64][0] + 1.5 * noise(5 * x, 4 * y + 17, 3)
        block = smoothstep(0, 0.09, abs(along - round(along)))
        bulge = LATTICE[layer % 64][math.floor(along) % 64]
        height = 0.035 * ledge * block * (0.5 + bulge) + 0.06 * noise(7 * x + 2, 6 * y, 5)
        return height, ledge * block, bulge

    (here, exposed, bulge), step = ground(x, y), 0.004
    normal = ((here - ground(x + step, y)[0]) / step, (here - ground(x, y + step)[0]) / step, 1)
    light = clamp(sum(n * s for n, s in zip(normal, (-0.62, 0.25, 0.74))) / math.hypot(*normal))
    tint = mix((0.52, 0.45, 0.4), (0.46, 0.45, 0.48), bulge)
    colour = mix((0.11, 0.11, 0.16), tint, light**1.4 * (0.5 + 0.5 * exposed))
    return (*scaled(colour, 0.85 + 0.4 * noise(30 * x, 30 * y, 2)), 1)


if __name__ == "__main__":
    paint("ship.png", 256, ship, samples=2)
    paint("moon.png", 512, moon)
    paint("flame.png", 128, flame)
    paint("glow.png", 64, glow)
    paint("nebula.png", 512, nebula)
    paint("rock-1.png", 128, rock(1, (0.74, 0.62, 0.5)))
    paint("rock-2.png", 128, rock(2, (0.62, 0.65, 0.72)))
    paint("rock-3.png", 128, rock(3, (0.66, 0.56, 0.54)))
    paint("cliff.png", 512, cliff)
