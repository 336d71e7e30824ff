badflow 1
# Port 257 has no GID, also where the library reads it from sysfs.
needs virtual

choose commands=wrapped
open_device
query_gid_ex port_num=257
