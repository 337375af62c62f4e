"""One channel's times and converted values, by each format's usual reader, for `logs.py`.

As a script it takes a function's name and a file, and imports only that reader.
"""

import sys

import numpy as np


def mdf(path):
    from asammdf import MDF

    with MDF(path) as file:
        signal = file.get("g1_c3")
        return signal.timestamps, signal.samples


def ulog(path):
    from pyulog import ULog

    topic = ULog(path, ["topic1"]).data_list[0].data
    return topic["timestamp"], topic["x[3]"]


def mcap(path):
    from mcap.reader import make_reader
    from mcap_ros2.decoder import DecoderFactory

    times = []
    values = []
    with open(path, "rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()])
        for each in reader.iter_decoded_messages(["/topic1"]):
            times.append(each.message.log_time)
            values.append(each.decoded_message.x[3])
    return times, values


def dymola(path):
    from scipy.io import loadmat

    series = loadmat(path, variable_names=["data_2"])["data_2"]
    return series[0], series[4]


def mat(path):
    from scipy.io import loadmat

    variables = loadmat(path, variable_names=["time", "c3"])
    return variables["time"][0], variables["c3"][0]


def hdf5(path):
    import h5py

    with h5py.File(path) as file:
        return file["time"][:], file["c3"][:]


def tdms(path):
    from nptdms import TdmsFile

    with TdmsFile.open(path) as file:
        channel = file["rig"]["c3"]
        return channel.time_track(), channel[:]


def excel(path):
    import pandas as pd

    sheet = pd.read_excel(path)
    return sheet["time"], sheet["c3"]


def greatest(read, path):
    times, values = read(path)
    assert len(times) == len(values)
    return np.max(values)


if __name__ == "__main__":
    greatest(globals()[sys.argv[1]], sys.argv[2])
