from touchline.envs.catalog import BUILT_IN, split_version

NAMES = list(dict.fromkeys(split_version(game)[0] for game in BUILT_IN))
