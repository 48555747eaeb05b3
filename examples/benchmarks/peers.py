"""frames.lua's scenes on SDL and Chipmunk: pip install pygame-ce pymunk. Python's own loops are never timed."""
import os
import random
import sys
import timeit

os.environ["SDL_VIDEODRIVER"] = "dummy"
random.seed(1)


def drawing(name: str):
    import pygame

    pygame.display.set_mode((640, 360))
    target = pygame.Surface((640, 360)).convert()
    side = 16 if name == "sprites" else 12
    picture = pygame.Surface((side, side), pygame.SRCALPHA)
    (pygame.draw.rect if name == "rects" else pygame.draw.ellipse)(picture, "#ff800080", picture.get_rect())
    copies = [(picture, (random.randrange(624), random.randrange(344))) for _ in range(20000)]
    return lambda: (target.fill("black"), target.fblits(copies))


def bodies(name: str):
    import pymunk

    space = pymunk.Space()
    if name == "swarm":
        space.use_spatial_hash(8, 100000)
        for _ in range(10000):
            circle = pymunk.Circle(pymunk.Body(1, 1), 3)
            circle.sensor = True
            circle.body.position = (random.uniform(0, 1280), random.uniform(0, 720))
            circle.body.velocity = (random.uniform(-60, 60), random.uniform(-60, 60))
            space.add(circle.body, circle)
    else:
        space.gravity = (0, 600)
        for ends in [((0, 710), (640, 710)), ((-10, 0), (-10, 720)), ((650, 0), (650, 720))]:
            wall = pymunk.Segment(space.static_body, *ends, 10)
            wall.friction = 0.5**0.5
            space.add(wall)
        for row, column in (divmod(index, 40) for index in range(1000)):
            box = pymunk.Poly.create_box(pymunk.Body(), (12, 12))
            box.density, box.friction = 1, 0.5**0.5
            box.body.position = (16 + column * 15 + row % 2 * 6, 686 - row * 14)
            space.add(box.body, box)
    return lambda: space.step(1 / 60)


frame = (bodies if sys.argv[1] in ("swarm", "pile") else drawing)(sys.argv[1])
timeit.timeit(frame, number=10)
print(timeit.timeit(frame, number=100) * 10)
