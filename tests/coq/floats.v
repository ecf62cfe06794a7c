(* Coq cannot compute with its reals. With this in their place, the same definitions compute in floats. *)
From Coq Require Import ZArith List Floats.
Import ListNotations.
Open Scope float_scope.
Notation R := float.

Fixpoint INR n := match n with O => 0 | S m => INR m + 1 end.
Fixpoint pow a n := match n with O => 1 | S m => a * pow a m end.
Infix "^" := pow : float_scope.
Definition IZR n := INR (Z.to_nat n) - INR (Z.to_nat (- n)).
Fixpoint counted fuel a n := match fuel with S m => if a <? 1 then n else counted m (a - 1) (Z.succ n) | O => n end.
Definition Int_part a := if a <? 0 then counted 200 (a + 100) (-100) else counted 200 a 0.
(* The same vector. Without it each entry of the state would be worked out afresh, from the first round on. *)
Definition tabulated K (f : R -> R) :=
  let entries := map (fun k => f (INR k)) (seq 0 (Z.to_nat (Int_part K))) in
  fun i => nth (Z.to_nat (Int_part i)) entries 0.

Definition Req_EM_T a b := abs (a - b) <? 0x1p-40.
Definition Rlt_dec a b := andb (a <? b) (negb (Req_EM_T a b)).
Definition Rle_dec a b := negb (Rlt_dec b a).
Notation "a <= b" := (Rle_dec a b = true) : float_scope.
Notation "a < b" := (Rlt_dec a b = true) : float_scope.
Notation "a <= b <= c" := (a <= b /\ b <= c) : float_scope.
Definition Ropp a := - a.
Definition Rabs := abs.
Definition Rmin a b := if a <? b then a else b.
Definition Rmax a b := if a <? b then b else a.

Definition exp a :=
  let small := a / 64 in
  Nat.iter 6 (fun y => y * y) (fold_right (fun k rest => 1 + small * rest / k) 1 [1; 2; 3; 4; 5; 6; 7; 8; 9; 10; 11; 12]).
Definition ln a :=
  let y := Nat.iter 6 sqrt a in let z := (y - 1) / (y + 1) in
  128 * z * fold_right (fun k rest => 1 / k + z * z * rest) 0 [1; 3; 5; 7; 9; 11; 13].

Fixpoint halved n (f : R -> R) start low high :=
  let middle := (low + high) / 2 in
  match n with
  | O => middle
  | S m => if 0 <? start * f middle then halved m f start middle high else halved m f start low middle
  end.
Definition solve f low high := halved 50 f (f low) low high.
