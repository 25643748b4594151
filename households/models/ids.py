"""A number too large to be an id matches nothing.

Django sees to that for plain ids but not for relations, of which an appliance's id is one, and SQLite raises an error.
"""

from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db.models import ForeignKey
from django.db.models.fields.related_lookups import RelatedExact


@ForeignKey.register_lookup
class ExactId(RelatedExact):
    def as_sql(self, compiler: Any, connection: Any) -> Any:
        if isinstance(self.rhs, int) and abs(self.rhs) >= 2**63:
            raise EmptyResultSet
        return super().as_sql(compiler, connection)
