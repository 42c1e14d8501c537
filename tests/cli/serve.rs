//! The server's framing, limits and model swaps. tests/python/test_serve.py sends it real MetaMap output.

use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::process::{Child, ChildStderr};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::corpus::{self, Citation, Era};
use crate::support::{Sandbox, assert_contains};

const NOTHING: &str = "<Response></Response>\n\0";

struct Server {
    process: Child,
    log: Option<Lines<BufReader<ChildStderr>>>,
    address: String,
}

impl Server {
    fn start(sandbox: &Sandbox, flags: &str) -> Self {
        let mut process = sandbox.command(&format!("serve --port 0 --poll 10ms {flags}")).spawn().unwrap();
        let log = process.stderr.take().map(|log| BufReader::new(log).lines());
        let mut server = Self { process, log, address: String::new() };
        server.address = server.wait_for("serving").rsplit(' ').next().unwrap().into();
        server
    }

    fn wait_for(&mut self, part: &str) -> String {
        self.log
            .as_mut()
            .unwrap()
            .map(Result::unwrap)
            .find(|line| line.contains(part))
            .expect("the server has ended")
    }

    fn connect(&self) -> Client {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
        stream.set_nodelay(true).unwrap();
        Client(BufReader::new(stream))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

struct Client(BufReader<TcpStream>);

impl Client {
    fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.get_ref().write_all(bytes.as_ref()).unwrap();
    }

    fn reply(&mut self) -> String {
        let mut reply = Vec::new();
        self.0.read_until(0, &mut reply).unwrap();
        String::from_utf8(reply).unwrap()
    }

    fn ask(&mut self, request: impl AsRef<[u8]>) -> String {
        self.send(request);
        self.reply()
    }
}

/// A request about the second of two words, with two senses as (CUI, preferred name, type).
fn request_about(citation: &str, words: [&str; 2], senses: [[&str; 3]; 2]) -> String {
    let candidates = senses.map(|[cui, name, types]| {
        format!(r#"<candidate cui="{cui}" preferred_name="{name}" semtypes="{types}" matchmap="[[[2,2],[1,1],0]]" />"#)
    });
    let elements = words.map(|word| {
        format!(r#"<phrase_element type="mod"><field name="tokens" value="{word}" /></phrase_element>"#)
    });
    let ([first, second], elements, text) = (candidates, elements.concat(), words.join(" "));
    format!(
        r#"<?xml version="1.0"?>
<machine_output><citation>{citation}</citation><utterance ui="1.tx.1" pos="1" sentence="{text}">
<phrase pos="3" noun_phrase="{text}"><phrase_elements>{elements}</phrase_elements>
<mappings><mapping>{first}</mapping><mapping>{second}</mapping></mappings>
<ambiguities><ambiguity process="yes">{first}{second}</ambiguity></ambiguities></phrase></utterance>
<serveroptionlist><serveroption keepalive="true" /></serveroptionlist></machine_output>

"#
    )
}

fn request(before: &str) -> String {
    request_about("", [before, "cold"], [["C1", "Flu", "dsyn"], ["C2", "Chill", "npop"]])
}

fn chose(name: &str) -> String {
    format!("<Response>1.tx.1|1|3|[Flu$Chill]|[{name}]|</Response>\n\0")
}

/// The model `right` takes a bad cold for Flu and an icy one for Chill, and `wrong` the other way round.
fn trained() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, [flu, wind]) in [("right", ["bad", "icy"]), ("wrong", ["icy", "bad"])] {
        let citations =
            [Citation::of("1", &format!("{flu}|flu=dsyn")), Citation::of("2", &format!("{wind}|wind=npop"))];
        sandbox.write("shard", corpus::mmo(&citations, Era::Y2012));
        sandbox.ok(&format!("build shard --method types --out {name}"));
    }
    sandbox
}

#[test]
fn requests_may_come_in_any_pieces() {
    let server = Server::start(&trained(), "--model right");
    let mut client = server.connect();
    assert_eq!(client.ask(request("bad")), chose("Flu"));
    let with_empty_line = request("icy").replace("<citation>", "<citation>A title\n\n").replace('\n', "\r\n");
    with_empty_line.bytes().for_each(|byte| client.send([byte]));
    client.send(request("bad") + &request("plain"));
    assert_eq!([client.reply(), client.reply(), client.reply()], ["Chill", "Flu", "Chill$Flu"].map(chose));

    let last = client.ask(request("bad").replace("true", "false"));
    assert_eq!(last, "<Response>1.tx.1|1|3|[Flu$Chill]|[Flu]|\n</Response>\n");
    assert_eq!(client.0.read(&mut [0]).unwrap(), 0);
}

#[test]
fn it_abstains_where_a_choice_cannot_be_written_or_trusted() {
    let server = Server::start(&trained(), "--model right --min-confidence 0.6");
    let mut client = server.connect();
    assert_eq!(client.ask(request("plain")), chose("No match found."));
    assert_contains(&client.ask(request("bad").replace("Chill", "Flu")), "|[Flu$Flu]|[No match found.]|");
    assert_contains(&client.ask(request("bad").replace("Flu", "Sj&#246;gren&#39;s")), "|[Sjögren's]|");
    for name in ["US$ 5", "a|b", "two&#10;lines", "Error JDI"] {
        assert_eq!(client.ask(request("bad").replace("Flu", name)), NOTHING);
    }
}

#[test]
fn a_bad_request_is_answered_and_the_next_one_too() {
    let mut server = Server::start(&trained(), "--model right --max-request 100KB");
    let mut client = server.connect();
    let sound = request("bad");
    for (bad, cause) in [
        ("hello\n\n".to_owned(), "not a whole"),
        (sound.replace("</mappings>", ""), "mappings"),
        (sound.replace("[2,2]", "[9,9]"), "points past"),
        (sound.replace("<citation>", "<citation>&own;"), "entity"),
        (sound.replacen("C1", "C3", 1), "in no mapping"),
        (sound.replace("<citation>", &format!("<citation>{}", "x ".repeat(1 << 20))), "--max-request"),
        (sound.replace("</machine_output>", ""), "not a whole"),
    ] {
        assert_eq!([client.ask(bad), client.ask(&sound)], [NOTHING, &chose("Flu")]);
        assert_contains(&server.wait_for("chose nothing"), cause);
    }
    client.send(&sound[..100]);
    client.0.get_ref().shutdown(Shutdown::Write).unwrap();
    assert_eq!(client.reply(), NOTHING);
}

#[test]
fn no_change_to_a_request_goes_unanswered() {
    let mut server = Server::start(&trained(), "--model right");
    let mut client = server.connect();
    let mut random = fastrand::Rng::with_seed(1);
    let sound = request("bad").replace("<citation>", "<citation>PMID- 1\nTI  - É bad\n      cold. bad cold");
    let mut lines = server.log.take().unwrap();
    let log = std::thread::spawn(move || {
        lines.find(|line| line.as_ref().unwrap().contains("panicked")).map(Result::unwrap)
    });
    let body = sound.find("<citation>").unwrap()..sound.find("</utterance>").unwrap();
    for _ in 0..2000 {
        let mut changed = sound.clone().into_bytes();
        changed[random.usize(body.clone())] = *random.choice(b"<>\"&,/ 09x\n\0\xC3").unwrap();
        let reply = client.ask(changed);
        assert!(reply.starts_with("<Response>") && reply.ends_with("</Response>\n\0"));
    }
    server.process.kill().unwrap();
    assert_eq!(log.join().unwrap(), None);
}

#[test]
fn a_client_too_many_is_told_so_until_another_leaves() {
    let server = Server::start(&trained(), "--model right --max-connections 2");
    let mut seated = [server.connect(), server.connect()];
    assert_contains(
        &server.connect().ask(request("bad")),
        "|[Error JDI: the server is full at 2 connections",
    );
    seated[0].0.get_ref().shutdown(Shutdown::Write).unwrap();
    assert_eq!(seated[0].reply(), "");
    assert_eq!(
        [seated[1].ask(request("bad")), server.connect().ask(request("bad"))],
        ["Flu", "Flu"].map(chose)
    );
}

#[test]
fn sixty_four_clients_get_a_newly_published_model_without_an_error() {
    let sandbox = trained();
    sandbox.ok("publish right --to store");
    let mut server = Server::start(&sandbox, "--from store");
    let mut clients: Vec<_> = (0..64).map(|_| server.connect()).collect();
    clients.iter_mut().for_each(|client| assert_eq!(client.ask(request("bad")), chose("Flu")));
    let is_swapped = AtomicBool::new(false);
    std::thread::scope(|scope| {
        for client in &mut clients {
            scope.spawn(|| {
                while let (was_swapped, reply) =
                    (is_swapped.load(Ordering::SeqCst), client.ask(request("bad")))
                    && reply != chose("Chill")
                {
                    assert_eq!((was_swapped, reply), (false, chose("Flu")));
                    std::thread::sleep(Duration::from_millis(5));
                }
            });
        }
        sandbox.ok("publish wrong --to store");
        server.wait_for("now serving version 2");
        is_swapped.store(true, Ordering::SeqCst);
    });
    sandbox.ok("rollback store");
    server.wait_for("now serving version 1");
    assert_eq!(clients[0].ask(request("bad")), chose("Flu"));
}

#[test]
fn a_file_that_is_written_over_does_no_harm() {
    let sandbox = trained();
    let mut server = Server::start(&sandbox, "--model right");
    sandbox.write("right", "half a copy");
    server.wait_for("keeping the model in service");
    assert_eq!(server.connect().ask(request("bad")), chose("Flu"));
    sandbox.write("right", sandbox.read("wrong"));
    server.wait_for("now serving right");
    assert_eq!(server.connect().ask(request("bad")), chose("Chill"));
}
