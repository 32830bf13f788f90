from tests.app.conftest import touchline

__all__ = ["touchline"]
