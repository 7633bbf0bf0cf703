/** Small projects that the real tools can run. */
export const ALEMBIC = {
  'alembic.ini': '[alembic]\nscript_location = schema\nprepend_sys_path = .\n',
  'schema/env.py': `from alembic import context
from sqlalchemy import create_engine
from depot.models import Base

with create_engine("sqlite:///depot.db").begin() as connection:
    context.configure(connection=connection, target_metadata=Base.metadata)
    context.run_migrations()
`,
  'schema/versions/f00dfeed0001_parcels.py': `import sqlalchemy as sa
from alembic import op

revision = "f00dfeed0001"
down_revision = None


def upgrade():
    op.create_table("parcels", sa.Column("id", sa.Integer(), primary_key=True), sa.Column("grams", sa.Integer()))
`,
  'schema/versions/0badcafe0002_ship_code.py': `import sqlalchemy as sa
from alembic import op

revision: str = "0badcafe0002"
down_revision: str = "f00dfeed0001"


def upgrade():
    op.add_column("parcels", sa.Column("ship_code", sa.String(20)))
    op.execute("insert into parcels values (1, 250, 'A7')")
`,
  'depot/models.py': `from datetime import datetime
from typing import Optional

from sqlalchemy import BigInteger, ForeignKey, String
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class Base(DeclarativeBase):
    pass


class Parcel(Base):
    __tablename__ = "parcels"

    id: Mapped[int] = mapped_column(primary_key=True)
    grams: Mapped[Optional[int]]
    ship_code: Mapped[Optional[str]] = mapped_column(String(20))
`,
};

export const DJANGO = {
  'settings.py': `INSTALLED_APPS = ["depot"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "depot.db"}}
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
`,
  'depot/__init__.py': '# An app.\n',
  'depot/apps.py': `from django.apps import AppConfig


class DepotConfig(AppConfig):
    name = "depot"
    label = "post"
`,
  'depot/migrations/__init__.py': '# Its migrations.\n',
  'depot/migrations/0001_initial.py': `from django.db import migrations, models


class Migration(migrations.Migration):
    operations = [
        migrations.CreateModel(
            name="Parcel",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("grams", models.IntegerField(null=True)),
                ("ship_code", models.CharField(max_length=20, null=True)),
            ],
            options={"db_table": "parcels"},
        ),
    ]
`,
  'depot/migrations/0002_rows.py': `from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("post", "0001_initial")]
    operations = [migrations.RunSQL("insert into parcels values (1, 250, 'A7')")]
`,
  'depot/models.py': `from django.db import models


class Parcel(models.Model):
    class Meta:
        db_table = "parcels"

    grams = models.IntegerField(null=True)
    ship_code = models.CharField(max_length=20, null=True)
`,
};

export const editModels = (project: { 'depot/models.py': string }, edit: (text: string) => string) => ({
  'depot/models.py': edit(project['depot/models.py']),
});
