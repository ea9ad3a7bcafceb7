//! An export of traces or logs, in JSON and in protobuf, up to the events that it gives.
#![no_main]

use libfuzzer_sys::fuzz_target;
use whosent_transcripts::{
    Unread,
    otlp::{
        self,
        export::{Chunks, Encoding, Signal},
    },
};

const FORMS: [(Signal, Encoding); 3] =
    [(Signal::Traces, Encoding::Json), (Signal::Traces, Encoding::Protobuf), (Signal::Logs, Encoding::Protobuf)];

fuzz_target!(|bytes: &[u8]| {
    let mut unread = Unread::default();
    for (signal, encoding) in FORMS {
        let Ok(mut chunks) = Chunks::of(bytes.to_vec().into(), signal, encoding) else { continue };
        while let Some((document, _)) = chunks.next(&mut unread) {
            let spans = vec![otlp::spans(&document, &mut unread), otlp::logs(&document, &mut unread).spans];
            otlp::read_trace(spans, true);
        }
    }
});
