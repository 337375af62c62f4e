use super::{Fixture, bytes_of, fixture, without_last};
use crate::assert_has;

/// The samples of `segments.tdms`, which are each ten more than their time.
fn first_samples(count: usize) -> String {
    let samples = (0..count).map(|time| format!("{time}:{}", time + 10));
    samples.collect::<Vec<_>>().join(" ")
}

#[test]
fn waveforms_and_timestamps_share_one_clock() {
    let file = fixture("waveforms.tdms");
    assert_eq!(file.samples("fast.x"), "0:1 0.5:4 1:9 1.5:16 2:25 2.5:36");
    assert_eq!(file.samples("slow.x"), "1.25:7 2.25:-8");
    assert_eq!(file.is_word("state", "run"), "0:0 1.5:1 2:0");

    let listed = [
        "fast.x real m/s",
        "slow.x real",
        "state text",
        "Tom's valve bool",
    ];
    assert_eq!(file.listed(), listed);
}

#[test]
fn segments_may_change_their_channels_layout_and_byte_order() {
    let file = fixture("segments.tdms");
    assert_eq!(file.samples("x"), first_samples(15));
    assert_eq!(file.warnings(), "");
}

#[test]
fn a_last_segment_that_breaks_off_gives_its_whole_samples() {
    for (lost_bytes, samples) in [(1, 14), (5, 13), (16, 13), (30, 13)] {
        let file = without_last("segments.tdms", lost_bytes);
        assert_eq!(file.samples("x"), first_samples(samples));
        assert_has!(file.warnings(), "cut short");
    }

    // A writer that never finished leaves all ones for the segment's length.
    let mut bytes = bytes_of("segments.tdms");
    let length = bytes.len() - 32;
    bytes[length..length + 8].fill(0xff);
    let file = Fixture::holding("t.tdms", &bytes);
    assert_eq!(file.samples("x"), first_samples(15));
    assert_has!(file.warnings(), "cut short");
}

#[test]
fn raw_data_goes_through_its_chain_of_scales() {
    let file = fixture("daqmx.tdms");
    assert_eq!(file.samples("pressure"), "0:25 0.00002:85 0.00004:185");
    assert_eq!(file.samples("counts"), "0:-100 0.00002:-200 0.00004:-300");
    assert_eq!(file.samples("line"), "0:1 0.00002:0 0.00004:1");
}

#[test]
fn sensors_give_the_values_of_their_tables() {
    let file = fixture("sensors.tdms");
    for (channel, expected, within) in [
        ("type_k", [-100.0, 100.0], 0.06),
        ("pt100", [-100.0, 100.0], 0.02),
        ("thermistor", [-73.15, 26.85], 1e-9),
        ("strain", [-0.5, 1.0], 1e-9),
        ("table", [20.0, 30.0], 0.0),
        ("scaled", [1.0, 5.0], 0.0),
    ] {
        let samples = file.samples(channel);
        let values = samples.split([' ', ':']).skip(1).step_by(2);
        let values: Vec<f64> = values.map(|value| value.parse().unwrap()).collect();
        let is_near = (0..2).all(|index| (values[index] - expected[index]).abs() <= within);
        assert!(is_near, "{channel}: {samples}");
    }

    assert_has!(file.refusal("circular"), "circle");
    assert_has!(file.refusal("unknown"), "`Magic`");
}

#[test]
fn a_cut_that_may_have_taken_the_step_of_time_is_named() {
    // NI's driver writes the step last.
    let mut bytes = bytes_of("daqmx.tdms");
    for start in Vec::from_iter(memchr::memmem::find_iter(&bytes, "wf_increment")) {
        bytes[start] = b'_';
    }
    bytes.pop();
    let refusal = Fixture::holding("t.tdms", &bytes).refusal("pressure");
    assert_has!(
        refusal,
        "cut short, and what is left does not say which times"
    );
}
