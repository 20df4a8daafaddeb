"""What servers and Celery workers read from the environment."""

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from wavemill.errors import RequestError
from wavemill.home import embedded_database
from wavemill.limits import DEFAULT_LEASE_SECONDS


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="WAVEMILL_", env_ignore_empty=True)

    database_url: str | None = None
    broker_url: str | None = Field(default=None, pattern="^rediss?://")
    lease_seconds: float = Field(default=DEFAULT_LEASE_SECONDS, ge=1, le=86_400)
    allow_toolchains: bool = False
    admin_token: SecretStr | None = None

    @property
    def database(self) -> str:
        return self.database_url or embedded_database()


def load_settings() -> Settings:
    try:
        settings = Settings()
    except ValidationError as error:
        faults = (f"WAVEMILL_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        raise RequestError("; ".join(faults)) from error
    if settings.broker_url and not settings.database_url:
        raise RequestError("WAVEMILL_BROKER_URL is set but WAVEMILL_DATABASE_URL is not; Celery workers need both")
    return settings
