badflow 1
# ibv_create_ah for a port that does not exist returns NULL, and leaves errno alone.
needs mlx5
create_ah port=0
