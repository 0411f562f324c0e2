use schemarouter_evidence::{Kind, Pixel, Reading, Selection, Slice, Subelement};

use crate::Desk;

const FACET: &str = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1.1 \
                     0\nendloop\nendfacet\n";

fn face(object: usize, face: usize, point: [f64; 3]) -> Selection {
    Selection::NativeSubelement(Subelement {
        object,
        face: Some(face),
        site: None,
        point,
    })
}

#[test]
fn a_point_must_lie_on_its_face() {
    let concave = "o ell\r\nv 0 0 1\r\nv 2 0 1\r\nv 2 1 1\r\nv 1 1 1\r\nv 1 2 1\r\nv 0 2 1\r\nf 1 \
                   2 3 4 5 6\r\no tri\r\nf 1 2 3\r\n";
    let mut desk = Desk::new(concave, Kind::Mesh);
    let picks = [
        (face(0, 0, [0.5, 1.5, 1.0]), true),
        (face(0, 0, [2.0, 0.5, 1.0]), true),
        (face(1, 0, [1.5, 0.2, 1.0]), true),
        (face(0, 0, [1.2, 1.2, 1.0]), false),
        (face(0, 0, [0.5, 0.5, 1.01]), false),
        (face(0, 2, [1.5, 0.2, 1.0]), false),
        (face(2, usize::MAX, [0.0; 3]), false),
    ];
    for (pick, is_on_it) in picks {
        assert_eq!(desk.reference(pick.clone()).is_ok(), is_on_it, "{pick:?}");
    }
}

#[test]
fn stl_is_read_whole_in_both_forms() {
    let mut binary = format!("{:79}\n", "solid by a program that says so").into_bytes();
    binary.extend(1_u32.to_le_bytes());
    let numbers = [
        0.0_f32, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.1, 0.0,
    ];
    binary.extend(numbers.into_iter().flat_map(f32::to_le_bytes).chain([0, 0]));
    let text = format!("solid\n{FACET}endsolid\n\nsolid lid\n{FACET}endsolid lid\n");
    for (bytes, count) in [(binary, 2), (text.into_bytes(), 4)] {
        let elements = Desk::new(&*bytes, Kind::Mesh)
            .snapshot()
            .geometry(Slice::at(0))
            .unwrap()
            .body
            .elements;
        assert_eq!(elements.len(), count);
        assert_eq!(
            elements[count - 1].at("/vertices/2").unwrap().text(),
            "[0.0,1.1,0.0]"
        );
        assert!(Desk::reading(&bytes[..bytes.len() - 20], Kind::Mesh, Reading::default()).is_err());
    }
}

#[test]
fn a_site_is_picked_at_its_position() {
    let reply = r#"{"data": [{"id": "7", "attributes": {"lattice_vectors": [[null, null, null]],
        "species_at_sites": ["Na", "Cl"], "cartesian_site_positions": [[0, 0, 0], [2.820, 0, 0]]}}]}"#;
    let mut desk = Desk::new(reply, Kind::Structure);
    let site = |x| {
        Selection::NativeSubelement(Subelement {
            object: 0,
            face: None,
            site: Some(1),
            point: [x, 0.0, 0.0],
        })
    };
    assert!(desk.reference(site(2.9)).is_err());
    desk.reference(site(2.82)).unwrap();
    let evidence = desk.workspace.citation("refA").unwrap().evidence;
    assert_eq!(
        evidence.text(),
        r#"{"object":0,"site":1,"species":"Cl","position":[2.820,0,0]}"#
    );
}

#[test]
fn a_pixel_has_its_stored_colour() {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 2);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&[0, 1, 0, 2, 1, 3, 0, 4])
        .unwrap();
    assert!(Desk::reading(&bytes[..45], Kind::Image, Reading::default()).is_err());
    let mut desk = Desk::new(bytes, Kind::Image);
    assert!(
        desk.reference(Selection::ImagePixel(Pixel { point: [2, 0] }))
            .is_err()
    );
    desk.reference(Selection::ImagePixel(Pixel { point: [0, 1] }))
        .unwrap();
    let evidence = desk.workspace.citation("refA").unwrap().evidence;
    assert_eq!(
        evidence.text(),
        r#"{"rgba":[259,259,259,65535],"fullScale":65535}"#
    );
}
