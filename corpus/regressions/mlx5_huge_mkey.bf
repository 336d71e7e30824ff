badflow 1
# An mkey has at least the entries that it asks for.
needs mlx5, mkey

create_mkey max_entries=65535
