// Enums with data, niches, slices, tuples and generics.
#![no_std]

pub enum Shape {
    Dot,
    Line(i32, i32),
    Square { side: u64 },
}

pub struct Picture<T> {
    pub shapes: (Shape, Shape, Shape),
    pub title: &'static str,
    pub extra: Option<T>,
    pub origin: (i8, bool),
}

static PICTURE: Picture<char> = Picture {
    shapes: (Shape::Dot, Shape::Line(-1, 2), Shape::Square { side: 9 }),
    title: "sketch",
    extra: Some('x'),
    origin: (-3, true),
};

#[inline(never)]
fn area<T>(picture: &Picture<T>, scale: u64) -> u64 {
    let Shape::Square { side } = picture.shapes.2 else { return 0 };
    let square = side * side;
    core::hint::black_box(square) * scale + square + picture.origin.1 as u64
}

#[unsafe(no_mangle)]
pub extern "C" fn main(count: i32) -> i32 {
    (area(core::hint::black_box(&PICTURE), count as u64 + 1) != 244) as i32
}

// gdb: break enums.rs:28
// gdb: run
// gdb: backtrace
// CHECK: enums::area<char> (picture=0x{{.*}}, scale=2)
// CHECK: enums::main (count={{.*}}enums.rs:33
// gdb: print square
// CHECK: = 81
// gdb: print *picture
// CHECK-NEXT: shapes: (enums::Shape::Dot, enums::Shape::Line(-1, 2), enums::Shape::Square{side: 9})
// CHECK-SAME: title: "sketch", extra: core::option::Option<char>::Some(120 'x'), origin: (-3, true)}
