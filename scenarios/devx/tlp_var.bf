badflow 1
# The flag of a TLP VAR reaches the kernel, which takes it from another table.
needs devx, devx_export, virtual

plain = create_devx devx_object=var
tlp = create_devx devx_object=var_tlp
expect tlp devx_bytes=plain.devx_bytes*2
