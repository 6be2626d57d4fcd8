"""A backup is a zip file: a manifest that names the applied migrations, and each table as JSON Lines.

Tables are read and written as those migrations define them, never through today's models. So a database can
be backed up before it is upgraded, and an old backup can be restored and then upgraded.
"""
