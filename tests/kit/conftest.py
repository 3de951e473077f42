from tests.kit.fixtures import kit, released, student

__all__ = ["kit", "released", "student"]
