badflow 1
# Pacing entries of one rate share an index, unless one is dedicated. The context has at most 48 bytes.
needs devx, virtual

one = create_devx devx_object=pacing
same = create_devx devx_object=pacing in_len=4
own = create_devx devx_object=pacing_dedicated
long = create_devx devx_object=pacing in_len=49
expect same devx_number=one.devx_number
expect own devx_number!=one.devx_number
expect long result=refused
