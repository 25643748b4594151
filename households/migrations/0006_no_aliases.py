from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("households", "0005_aliases_become_duplicates")]

    operations = [migrations.DeleteModel("Alias")]
