badflow 1
# Gives the mkey `k` a layout.
vary is_legacy builder = no "", yes builder=legacy
vary form layout = list list, interleaved "interleaved skip=$skip rounds=$few"
vary skip = 0, 4, 64
vary bytes = 64, 100, 256, 1024
vary sges = 1, 2, 3, 4, 5, 8

post_mkey a mkey=k $builder layout=$layout len=$bytes sges=$sges
